"""Agreement beyond chance between two labellings of the same notes.

The units are the mentions of either labelling. A mention that one of them lacks counts there as a singleton.
"""

from collections.abc import Iterable
from math import comb
from typing import NamedTuple

from clincoref.corpora.notes import Span
from clincoref.evaluation.matching import Comparison
from clincoref.evaluation.metrics import overlaps


class Agreement(NamedTuple):
    """Either is None where chance alone would give full agreement."""

    kappa: float | None
    """Cohen's, on whether each pair of mentions in a note corefers."""
    alpha: float | None
    """Krippendorff's, on each mention's chain, with Passonneau's MASI distance between chains."""


def agreement(comparisons: Iterable[Comparison]) -> Agreement:
    units = pairs = first_links = second_links = shared_links = 0
    alike_within_units = alike_across_labellings = 0.0
    for comparison in comparisons:
        first, second = comparison.chains
        first, second = _completed(first, second), _completed(second, first)
        mentions = sum(map(len, first))
        units += mentions
        pairs += comb(mentions, 2)
        first_links += sum(comb(len(chain), 2) for chain in first)
        second_links += sum(comb(len(chain), 2) for chain in second)
        for (row, column), common in overlaps(first, second).items():
            sizes = len(first[row]), len(second[column])
            shared_links += comb(common, 2)
            alike_within_units += common * _masi(common, *sizes)
            alike_across_labellings += sizes[0] * sizes[1] * _masi(common, *sizes)
    if not pairs:
        return Agreement(None, None)
    chance_conflicts = (first_links * (pairs - second_links) + second_links * (pairs - first_links)) / pairs
    # Two values from one labelling are alike only when they are the same chain.
    alike_by_chance = (first_links + second_links + alike_across_labellings) / comb(2 * units, 2)
    return Agreement(
        _beyond_chance(first_links + second_links - 2 * shared_links, chance_conflicts),
        _beyond_chance(1 - alike_within_units / units, 1 - alike_by_chance),
    )


def _completed(chains: list[list[Span]], other: list[list[Span]]) -> list[list[Span]]:
    own = {span for chain in chains for span in chain}
    return chains + [[span] for chain in other for span in chain if span not in own]


def _masi(common: int, first: int, second: int) -> float:
    """Jaccard's similarity, less a third where one chain holds the other, and two thirds where they only overlap."""
    thirds = 1 + (common == first) + (common == second)
    return common / (first + second - common) * thirds / 3


def _beyond_chance(observed: float, expected: float) -> float | None:
    """From disagreements."""
    return 1 - observed / expected if expected else None
