"""What the linear families let a markable choose among: earlier markables, or the partial chains that they form."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clincoref.coref.columns import Columns, Pairs
from clincoref.coref.pair_features import pair_matrix
from clincoref.coref.weights import Array

# The published heuristics that make a candidate, in the order in which they are tried.
_LONG_CHAIN, _NEARBY, _IN_HEADER, _SAME_HEAD, _NO_CANDIDATE = range(5)
_WINDOW_SENTENCES = 5
_BLOCK_PAIRS = 100_000


class Choices(NamedTuple):
    """A markable's candidates, in the order in which they are tried. A chain goes by its last member."""

    anaphor: int
    antecedents: Array
    features: Array
    """A row for each candidate: the pair features, the two stack positions of a chain, and the markable's salience."""


class Comparison(NamedTuple):
    """One markable against every earlier one."""

    anaphor: int
    salience: float
    features: Array
    """A column for each earlier markable."""
    heuristics: Array
    eligible: Array

    def mentions(self) -> Choices:
        """The nearest first."""
        antecedents = np.flatnonzero(self.eligible & (self.heuristics != _NO_CANDIDATE))[::-1]
        return self._choices(antecedents)

    def chains(self, firsts: Array) -> Choices:
        """`firsts` gives each earlier markable's chain, by its first member. By heuristic, then the latest first."""
        sizes = np.bincount(firsts, minlength=self.anaphor)
        members = np.argsort(firsts, kind="stable")
        stack = np.sort(members[np.cumsum(sizes[sizes > 0]) - 1])[::-1]
        chains = firsts[stack]
        is_long = sizes[chains] > 1
        heuristics = np.where(is_long, _LONG_CHAIN, self.heuristics[chains])
        depths = np.flatnonzero(self.eligible[chains] & (heuristics != _NO_CANDIDATE))
        depths = depths[np.argsort(heuristics[depths], kind="stable")]
        choices = self._choices(stack[depths])
        if len(long := chains[depths[is_long[depths]]]):
            # A chain has a feature as strongly as its best member has it.
            all_long = np.flatnonzero(sizes > 1)
            starts = np.cumsum(sizes[all_long]) - sizes[all_long]
            best = np.maximum.reduceat(self.features[:, members[sizes[firsts[members]] > 1]], starts, axis=1)
            choices.features[: len(long), :-3] = best.T[np.searchsorted(all_long, long)]
        choices.features[:, -3] = 1 + np.log10(1 + depths)
        choices.features[:, -2] = 1 + np.log10(1 + (np.cumsum(is_long) - is_long)[depths])
        return choices

    def _choices(self, antecedents: Array) -> Choices:
        features = np.zeros((len(antecedents), len(self.features) + 3), np.float32)
        features[:, :-3] = self.features.T[antecedents]
        features[:, -1] = self.salience
        return Choices(self.anaphor, antecedents, features)


def comparisons(columns: Columns, pair_features: Sequence[str]) -> Iterator[Comparison]:
    """Left to right."""
    rows = max(_BLOCK_PAIRS // len(columns), 1)
    for start in range(0, len(columns), rows):
        stop = min(start + rows, len(columns))
        pairs = Pairs(columns, np.arange(start, stop)[:, None], np.broadcast_to(np.arange(stop), (stop - start, stop)))
        features = pair_matrix(pairs, pair_features)
        tests = [pairs.gap("sentence") <= _WINDOW_SENTENCES, pairs.antecedent("in_header"), pairs.agree("head")]
        heuristics = np.select(tests, [_NEARBY, _IN_HEADER, _SAME_HEAD], _NO_CANDIDATE)
        eligible = (pairs.antecedent("end") <= pairs.anaphor("begin")) | pairs.agree("head")
        for row, anaphor in enumerate(range(start, stop)):
            salience = columns.mentions[anaphor].salience
            yield Comparison(
                anaphor, salience, features[:, row, :anaphor], heuristics[row, :anaphor], eligible[row, :anaphor]
            )
