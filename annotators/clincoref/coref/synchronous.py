"""The mention-synchronous resolver of Miller et al. 2017: a linear SVM compares each markable with partial chains."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clincoref.coref.columns import Columns, Pairs
from clincoref.coref.links import EVIDENCE, Link
from clincoref.coref.mention_features import Vocabulary
from clincoref.coref.pair_features import PUBLISHED, pair_matrix
from clincoref.coref.weights import Array, Weights

PAIR_FEATURES = tuple(name for family in PUBLISHED.values() for name in family)
MENTION_FEATURES = (
    *("determiner", "gender", "plural", "in_header", "groups", "label"),
    *("negated", "uncertain", "generic", "historical", "subject", "is_time"),
    "own_words",
    *(f"word_{side}_{steps}" for side in ("before", "after") for steps in (1, 2, 3)),
)
# Three more follow the pair features: the two stack positions, and the markable's own salience.
CHAIN_FEATURES = 3

_WINDOW_SENTENCES = 5
_BLOCK_PAIRS = 100_000


class Comparison(NamedTuple):
    """One markable against its candidate chains, in the order in which they are tried."""

    anaphor: int
    chains: list[list[int]]
    features: Array


class Stack:
    """The partial chains of one hypothesis, the most recently mentioned last."""

    def __init__(self, columns: Columns, pair_features: list[str]) -> None:
        self._columns = columns
        self._names = pair_features
        self._chains: dict[int, list[int]] = {}

    def join(self, anaphor: int, chain: list[int] | None) -> None:
        members = self._chains.pop(chain[0]) if chain else []
        members.append(anaphor)
        self._chains[members[0]] = members

    def comparisons(self) -> Iterator[Comparison]:
        """Go left to right. The caller calls `join` after each step."""
        count = len(self._columns)
        rows = max(_BLOCK_PAIRS // count, 1)
        for start in range(0, count, rows):
            anaphors = np.arange(start, min(start + rows, count))[:, None]
            antecedents = np.broadcast_to(np.arange(anaphors[-1, 0] + 1), (len(anaphors), anaphors[-1, 0] + 1))
            block = pair_matrix(Pairs(self._columns, anaphors, antecedents), self._names)
            for row, anaphor in enumerate(anaphors[:, 0].tolist()):
                yield self._compare(anaphor, block[:, row])

    def _compare(self, anaphor: int, against_all: Array) -> Comparison:
        mentions = self._columns.mentions
        mention = mentions[anaphor]
        found = []
        longer = 0
        for depth, chain in enumerate(reversed(self._chains.values())):
            first = mentions[chain[0]]
            rules = (
                len(chain) > 1,
                mention.sentence - first.sentence <= _WINDOW_SENTENCES,
                first.in_header,
                first.head == mention.head,
            )
            if any(rules) and (first.end <= mention.begin or first.head == mention.head):
                found.append((rules.index(True), depth, longer, chain))
            longer += len(chain) > 1
        found.sort(key=lambda candidate: candidate[:2])
        chains = [chain for *_, chain in found]
        features = np.zeros((len(chains), len(self._names) + CHAIN_FEATURES), np.float32)
        if chains:
            # A chain has a feature as strongly as its best member has it.
            starts = np.cumsum([0, *map(len, chains)])[:-1]
            members = against_all[:, [member for chain in chains for member in chain]]
            features[:, :-CHAIN_FEATURES] = np.maximum.reduceat(members, starts, axis=1).T
            features[:, -CHAIN_FEATURES:-1] = 1 + np.log10(1 + np.array([candidate[1:3] for candidate in found]))
            features[:, -1] = mention.salience
        return Comparison(anaphor, chains, features)


class SynchronousResolver:
    def __init__(self, weights: Weights) -> None:
        self._names: list[str] = weights.description["pair_features"]
        self._vocabulary = Vocabulary(weights.description["vocabulary"])
        self._arrays = weights.arrays

    def resolve(self, columns: Columns, threshold: float) -> Iterator[Link]:
        """Each markable joins the first chain that the classifier accepts. A confidence of 0.5 is a margin of 0."""
        alone = self._arrays["mention"][self._vocabulary.encode(columns.mentions)].sum(axis=1) + self._arrays["bias"]
        stack = Stack(columns, self._names)
        for anaphor, chains, features in stack.comparisons():
            confidences = 0.5 + 0.5 * np.tanh(features @ self._arrays["chain"] + alone[anaphor])
            chosen = None
            for place in np.flatnonzero(confidences > threshold)[:1]:
                chosen, values = chains[place], dict(zip(self._names, features[place], strict=False))
                evidence = tuple(name for name in EVIDENCE if values.get(name))
                yield Link(anaphor, chosen[-1], float(confidences[place]), evidence)
            stack.join(anaphor, chosen)
