"""The linear scorer. Its families differ in what a candidate is, how the weights were fitted, and how they decode."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from clincoref.coref.choices import Choices, Comparison, comparisons
from clincoref.coref.columns import Columns
from clincoref.coref.context import context_numbers
from clincoref.coref.links import EVIDENCE, Link
from clincoref.coref.mention_features import Vocabulary
from clincoref.coref.weights import Array, Weights

_NEARLY_ONE = 1 - 1e-9


class Scored(NamedTuple):
    """A markable's candidates, in the order in which they are tried."""

    anaphor: int
    antecedents: Array
    gains: Array
    """The log odds of each link, less those of the threshold. A link that gains anything is accepted."""
    confidences: Array
    evidence: Array

    def link(self, place: int) -> Link:
        evidence = tuple(name for name, present in zip(EVIDENCE, self.evidence[place], strict=True) if present)
        return Link(self.anaphor, int(self.antecedents[place]), float(self.confidences[place]), evidence)


class Scorer:
    """The weights at work on one note."""

    def __init__(self, model: "LinearResolver", columns: Columns, threshold: float) -> None:
        self.count = len(columns)
        self._model, self._columns = model, columns
        self._alone = model.alone(columns)
        self._needed = 2 * np.arctanh(_NEARLY_ONE * (2 * threshold - 1))

    def comparisons(self) -> Iterator[Comparison]:
        return comparisons(self._columns, self._model.pair_features)

    def against_mentions(self) -> Iterable[Scored]:
        return (self.score(comparison.mentions()) for comparison in self.comparisons())

    def score(self, choices: Choices) -> Scored:
        """A confidence of 0.5 is a margin of 0."""
        margins = choices.features @ self._model.arrays["candidate"] + self._alone[choices.anaphor]
        evidence = choices.features @ self._model.evidence_columns != 0
        return Scored(
            choices.anaphor, choices.antecedents, 2 * margins - self._needed, 0.5 + 0.5 * np.tanh(margins), evidence
        )


Decoder = Callable[[Scorer], Iterable[Link]]


class LinearResolver:
    def __init__(self, weights: Weights, decoder: Decoder) -> None:
        self.arrays = weights.arrays
        self.pair_features: list[str] = weights.description["pair_features"]
        self.evidence_columns = np.zeros((len(self.arrays["candidate"]), len(EVIDENCE)), np.float32)
        self.evidence_columns[: len(self.pair_features)] = np.array(self.pair_features)[:, None] == np.array(EVIDENCE)
        self._vocabulary = Vocabulary(weights.description["vocabulary"])
        self._context = weights.description["context"]
        self._decoder = decoder

    def alone(self, columns: Columns) -> Array:
        """The part of a margin that comes from the markable itself: how much it looks like an anaphor."""
        named = self.arrays["mention"][self._vocabulary.encode(columns.mentions)].sum(axis=1)
        return named + context_numbers(columns, self._context) @ self.arrays["context"] + self.arrays["bias"]

    def resolve(self, columns: Columns, threshold: float) -> Iterable[Link]:
        return self._decoder(Scorer(self, columns, threshold))
