"""The ranker's scorer: a small network over each mention, and then over each pair."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from clincoref.coref.candidates import NOT_A_CANDIDATE
from clincoref.coref.columns import Columns
from clincoref.coref.weights import Array

Layers = Mapping[str, Array]

_VECTOR_WIDTH = 40
_TELLING = ("bare_string", "side", "ordinal", "sites", "labels")


class Scores(NamedTuple):
    """The probability of each antecedent, and last of starting a new chain; with what training needs to see."""

    probabilities: Array
    first: Array
    second: Array


def mention_numbers(columns: Columns) -> Array:
    """What the network is told of each mention in numbers: its meaning, its salience and whether it is repeated."""
    repeats = []
    for name in ("head", "bare_string", "concepts"):
        codes = columns.codes(name) * columns.values("has_concept") if name == "concepts" else columns.codes(name)
        count = np.bincount(codes)[codes] * (codes > 0)
        repeats += [
            columns.previous(name) >= 0,
            columns.following(name) < len(columns),
            np.log1p(count.clip(0, 30)) / 2,
        ]
    # Whether the note tells several things with this head apart, and ever names one in full.
    heads = columns.codes("head")
    kinds = [np.bincount(np.unique(heads << 32 | columns.codes(name)) >> 32) for name in _TELLING]
    repeats += [np.log(count[heads].clip(1, 10)) for count in kinds]
    for name in ("is_modifier", "is_definite", "plural", "negated"):
        repeats.append(np.bincount(heads, columns.values(name))[heads] / np.bincount(heads)[heads])
    place = np.arange(len(columns))
    facts = np.array([*repeats, columns.values("salience"), place / len(columns), np.log1p(place.clip(0, 200)) / 5])
    meanings = [2 * vectors[:, :_VECTOR_WIDTH] for vectors in (columns.head_vectors, columns.phrase_vectors)]
    return np.hstack([*meanings, facts.T], dtype=np.float32)


def encode_mentions(layers: Layers, rows: Array, numbers: Array) -> Array:
    return np.maximum(layers["embedding"][rows].sum(axis=1) + numbers @ layers["numbers"] + layers["mention_bias"], 0)


def score_pairs(layers: Layers, encoded: Array, anaphors: Array, antecedents: Array, features: Array) -> Scores:
    """`features` has a row for each pair, in the order of `antecedents` flattened."""
    own = encoded[anaphors[:, 0]]
    wanted, places = np.unique(antecedents, return_inverse=True)
    first = (features @ layers["pair"]).reshape(*antecedents.shape, -1)
    first += (encoded[wanted] @ layers["antecedent"])[places]
    first += (own @ layers["anaphor"] + layers["first_bias"])[:, None]
    first = np.maximum(first, 0, out=first).reshape(len(features), -1)
    second = first @ layers["second"]
    second += layers["second_bias"]
    np.maximum(second, 0, out=second)
    scores = np.where(antecedents == NOT_A_CANDIDATE, -np.inf, (second @ layers["score"]).reshape(antecedents.shape))
    scores = np.column_stack([scores, own @ layers["new"]])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return Scores(odds / odds.sum(axis=1, keepdims=True), first, second)
