"""The default scorer: a small network over each mention, and then over each pair."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from clincoref.coref.candidates import NOT_A_CANDIDATE
from clincoref.coref.columns import distinct
from clincoref.coref.weights import Array

Layers = Mapping[str, Array]

# The last two choices, after the antecedents: the mention starts a chain, or stays alone.
STARTS, ALONE = -2, -1

# Mentions embedded at a time, to bound memory.
_BLOCK = 2048


class Scores(NamedTuple):
    """The probability of each choice, and the activations that training needs to see."""

    probabilities: Array
    first: Array
    second: Array


def encode_mentions(layers: Layers, rows: Array, numbers: Array) -> Array:
    blocks = (rows[start : start + _BLOCK].T for start in range(0, len(rows), _BLOCK))
    embedded = np.vstack([layers["embedding"][block].sum(axis=0) for block in blocks])
    return np.maximum(embedded + numbers @ layers["numbers"] + layers["mention_bias"], 0)


def score_pairs(layers: Layers, encoded: Array, anaphors: Array, antecedents: Array, features: Array) -> Scores:
    """`features` has a row for each anaphor, and in that a row for each of its antecedents."""
    own = encoded[anaphors[:, 0]]
    wanted, places = distinct(antecedents)
    first = (features.reshape(antecedents.size, -1) @ layers["pair"]).reshape(*antecedents.shape, -1)
    first += (encoded[wanted] @ layers["antecedent"])[places]
    first += (own @ layers["anaphor"] + layers["first_bias"])[:, None]
    first = np.maximum(first, 0, out=first).reshape(antecedents.size, -1)
    second = first @ layers["second"]
    second += layers["second_bias"]
    np.maximum(second, 0, out=second)
    scores = np.where(antecedents == NOT_A_CANDIDATE, -np.inf, (second @ layers["score"]).reshape(antecedents.shape))
    scores = np.hstack([scores, own @ layers["new"]])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return Scores(odds / odds.sum(axis=1, keepdims=True), first, second)
