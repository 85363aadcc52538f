"""Fitting the ranker's networks: maximise the probability of the gold antecedents, all together."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from clincoref.coref import ranking
from clincoref.coref.candidates import NOT_A_CANDIDATE, candidate_blocks
from clincoref.coref.columns import Columns
from clincoref.coref.knowledge import Knowledge
from clincoref.coref.mention_features import Vocabulary
from clincoref.coref.network import STARTS, encode_mentions, score_pairs
from clincoref.coref.numbers import NUMBER_FEATURES, number_matrix
from clincoref.coref.weights import Array, Weights
from clincoref.training.examples import NO_CHAIN, Example
from clincoref.training.progress import progress

_NETWORKS = 3
_EPOCHS = 8
_FEWEST_STEPS = 300
_MENTION_WIDTH, _FIRST_WIDTH, _SECOND_WIDTH = 48, 64, 32
_LEARNING_RATE, _GENTLE_RATE = 0.002, 0.0007
_WEIGHT_DECAY = 0.05
_FEATURE_DROPOUT = 0.3
_MENTION_DROPOUT = 0.3
_THRESHOLD = 0.3
_MERGE_COST = 0.5


class _Lesson(NamedTuple):
    rows: Array
    numbers: Array
    anaphors: Array
    antecedents: Array
    features: Array
    right: Array
    """Which choices are right; the last two are to start a chain and to stay alone."""


def fit_ranking(examples: Sequence[Example], knowledge: Knowledge, seed: int, start: Weights | None = None) -> Weights:
    """Train from scratch, or go on gently from `start`, with its features and its words as well as ours."""
    names = list(start.description["vocabulary"]) if start else ranking.MENTION_FEATURES
    values = Vocabulary.learn(names, (example.mentions for example in examples), fewest_notes=4).values
    description: dict[str, Any] = {
        "threshold": _THRESHOLD,
        "merge_cost": _MERGE_COST,
        "pair_features": list(ranking.PAIR_FEATURES),
        "numbers": list(NUMBER_FEATURES),
    }
    if start:
        description = {name: start.description[name] for name in description}
        values = {
            name: list(dict.fromkeys(old + values[name])) for name, old in start.description["vocabulary"].items()
        }
    description["vocabulary"], vocabulary = values, Vocabulary(values)
    lessons = [
        lesson for e in examples for lesson in _lessons(e, Columns(e.mentions, knowledge), vocabulary, description)
    ]
    chance = np.random.default_rng(seed)
    size = vocabulary.size
    networks = list(_widened(start, values)) if start else [_random(lessons[0], size, chance) for _ in range(_NETWORKS)]
    for layers in networks:
        _fit(layers, lessons, _GENTLE_RATE if start else _LEARNING_RATE, chance)
    return Weights(description, {name: np.array([n[name] for n in networks], np.float16) for name in networks[0]})


def _lessons(
    example: Example, columns: Columns, vocabulary: Vocabulary, description: dict[str, Any]
) -> Iterator[_Lesson]:
    rows = vocabulary.encode(example.mentions)
    numbers, entities = number_matrix(columns, description["numbers"]), example.entities
    in_chain = (entities != NO_CHAIN) & (np.bincount(entities + 1)[entities + 1] > 1)
    for anaphors, antecedents in candidate_blocks(columns):
        features = ranking.pair_rows(columns, anaphors, antecedents, description["pair_features"])
        right = (entities[antecedents] == entities[anaphors]) & in_chain[anaphors] & (antecedents != NOT_A_CANDIDATE)
        right = np.hstack([right, in_chain[anaphors] & ~right.any(axis=1, keepdims=True), ~in_chain[anaphors]])
        yield _Lesson(rows, numbers, anaphors, antecedents, features, right)


def _widened(start: Weights, values: dict[str, list[Any]]) -> Iterator[dict[str, Array]]:
    """The networks of `start`, with an empty row for each new value. Those follow the old ones of their feature."""
    old = start.description["vocabulary"]
    known = np.array([True, *(place < len(old[name]) for name in values for place in range(len(values[name])))])
    for network in zip(*start.arrays.values(), strict=True):
        layers = {name: layer.astype(np.float32) for name, layer in zip(start.arrays, network, strict=True)}
        embedding = np.zeros((len(known), layers["embedding"].shape[1]), np.float32)
        embedding[known] = layers["embedding"]
        yield layers | {"embedding": embedding}


def _fit(layers: dict[str, Array], lessons: Sequence[_Lesson], peak_rate: float, chance: np.random.Generator) -> None:
    """AdamW, one block of a note a step, with a learning rate that falls to nothing."""
    means = {name: np.zeros_like(layer) for name, layer in layers.items()}
    squares = {name: np.zeros_like(layer) for name, layer in layers.items()}
    epochs = max(_EPOCHS, _FEWEST_STEPS // len(lessons))
    order = np.concatenate([chance.permutation(len(lessons)) for _ in range(epochs)]).tolist()
    for step, number in enumerate(progress(order, "training a network"), 1):
        rate = peak_rate * (1 - step / len(order))
        corrected = rate * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        for name, gradient in _gradients(layers, lessons[number], chance).items():
            means[name] += 0.1 * (gradient - means[name])
            squares[name] += 0.001 * (gradient * gradient - squares[name])
            layers[name] *= 1 - rate * _WEIGHT_DECAY
            # The floor keeps the moments of unused rows out of the slow range of denormal numbers.
            means[name] += 1e-20
            layers[name] -= corrected * means[name] / (np.sqrt(squares[name]) + 1e-3)
        layers["embedding"][0] = 0


def _random(lesson: _Lesson, vocabulary_size: int, chance: np.random.Generator) -> dict[str, Array]:
    shapes = {
        "numbers": (lesson.numbers.shape[1], _MENTION_WIDTH),
        "pair": (lesson.features.shape[-1], _FIRST_WIDTH),
        "anaphor": (_MENTION_WIDTH, _FIRST_WIDTH),
        "antecedent": (_MENTION_WIDTH, _FIRST_WIDTH),
        "second": (_FIRST_WIDTH, _SECOND_WIDTH),
        "score": (_SECOND_WIDTH,),
        "new": (_MENTION_WIDTH, 2),
    }
    layers = {name: chance.normal(0, shape[0] ** -0.5, shape) for name, shape in shapes.items()}
    layers["embedding"] = np.zeros((vocabulary_size, _MENTION_WIDTH))
    for name, width in (("mention", _MENTION_WIDTH), ("first", _FIRST_WIDTH), ("second", _SECOND_WIDTH)):
        layers[f"{name}_bias"] = np.full(width, 0.1)
    return {name: layer.astype(np.float32) for name, layer in layers.items()}


def _gradients(layers: dict[str, Array], lesson: _Lesson, chance: np.random.Generator) -> dict[str, Array]:
    # A dropped feature looks like an unseen word, which is what a new kind of note is full of.
    rows = lesson.rows * (chance.random(lesson.rows.shape) > _FEATURE_DROPOUT)
    encoded = encode_mentions(layers, rows, lesson.numbers)
    kept = (chance.random(encoded.shape) > _MENTION_DROPOUT) * (encoded > 0) / np.float32(1 - _MENTION_DROPOUT)
    encoded *= kept
    probabilities, first, second = score_pairs(layers, encoded, lesson.anaphors, lesson.antecedents, lesson.features)

    wanted = (probabilities + 1e-12) * lesson.right
    d_scores = probabilities - wanted / wanted.sum(axis=1, keepdims=True)
    d_scores[np.abs(d_scores) < 1e-7] = 0
    d_pairs, d_new = d_scores[:, :STARTS].reshape(-1), d_scores[:, STARTS:]
    d_second = np.outer(d_pairs, layers["score"]) * (second > 0)
    d_first = d_second @ layers["second"].T * (first > 0)
    own = lesson.anaphors[:, 0]
    d_anaphors = d_first.reshape(*lesson.antecedents.shape, -1).sum(axis=1)
    d_antecedents = _scatter(lesson.antecedents.reshape(-1, 1).clip(0), len(encoded)) @ d_first
    d_encoded = d_antecedents @ layers["antecedent"].T
    d_encoded[own] += d_anaphors @ layers["anaphor"].T + d_new @ layers["new"].T
    d_encoded *= kept
    return {
        "score": d_pairs @ second,
        "new": encoded[own].T @ d_new,
        "second": first.T @ d_second,
        "second_bias": d_second.sum(axis=0),
        "pair": lesson.features.reshape(len(d_first), -1).T @ d_first,
        "anaphor": encoded[own].T @ d_anaphors,
        "antecedent": encoded.T @ d_antecedents,
        "first_bias": d_anaphors.sum(axis=0),
        "numbers": lesson.numbers.T @ d_encoded,
        "embedding": _scatter(rows, len(layers["embedding"])) @ d_encoded,
        "mention_bias": d_encoded.sum(axis=0),
    }


def _scatter(targets: Array, size: int) -> sparse.csc_matrix:
    """The matrix that adds row i of its operand to each of the rows `targets[i]`."""
    starts = np.arange(0, targets.size + 1, targets.shape[1])
    return sparse.csc_matrix((np.ones(targets.size, np.float32), targets.reshape(-1), starts), (size, len(targets)))
