"""The metrics as the CoNLL reference scorer defines them (Pradhan et al. 2014), and LEA (Moosavi and Strube 2016).

Each note gives counts, which are added up over the corpus before anything is divided.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from clincoref.coref.weights import Array

Chains = Sequence[Collection[Hashable]]
Overlaps = dict[tuple[int, int], int]

METRICS = ("muc", "bcub", "ceafe", "ceafm", "lea", "mentions", "blanc", "conll")
_COUNTED = 8  # the first six metrics, then BLANC's links and non-links


class Score(NamedTuple):
    recall: float
    precision: float
    f1: float


def conll_score(documents: Iterable[tuple[Chains, Chains]]) -> float:
    """From 0 to 1, with counts pooled over the (key, response) pairs."""
    return scores(count(key, response) for key, response in documents)["conll"].f1


def scores(counts: Iterable[Array]) -> dict[str, Score]:
    """Every metric, from the counts of some notes."""
    table = divide(sum(counts, np.zeros((_COUNTED, 2, 2))))
    return {metric: Score(*row) for metric, row in zip(METRICS, table.tolist(), strict=True)}


def divide(counts: Array) -> Array:
    """Recall, precision and F1 for each of METRICS. Leading axes are kept."""
    ratios = counts[..., 0] / np.maximum(counts[..., 1], 1)
    f1 = 2 * ratios.prod(-1, keepdims=True) / np.maximum(ratios.sum(-1, keepdims=True), 1e-12)
    table = np.concatenate([ratios, f1], -1)
    # BLANC averages over links and non-links, but only over those of which the key has any.
    in_key = counts[..., -2:, 0, 1:] > 0
    blanc = (table[..., -2:, :] * in_key).sum(-2, keepdims=True) / np.maximum(in_key.sum(-2, keepdims=True), 1)
    return np.concatenate([table[..., :-2, :], blanc, table[..., :3, :].mean(-2, keepdims=True)], -2)


def overlaps(key: Chains, response: Chains) -> Overlaps:
    """The number of mentions in common, for each key chain and response chain that have any."""
    column_of = {mention: column for column, chain in enumerate(response) for mention in chain}
    return Counter((row, column_of[m]) for row, chain in enumerate(key) for m in chain if m in column_of)


def count(key: Chains, response: Chains) -> Array:
    """By metric, for recall and for precision, what was found and what was possible."""
    common = overlaps(key, response)
    sizes = [len(chain) for chain in key], [len(chain) for chain in response]
    mentions = sum(common.values())
    links = sum(comb(n, 2) for n in common.values())
    non_links = comb(mentions, 2) - _pairs_within(common, 0) - _pairs_within(common, 1) + links
    entity_match = _best_alignment({(r, c): 2 * n / (sizes[0][r] + sizes[1][c]) for (r, c), n in common.items()})
    mention_match = _best_alignment({pair: float(n) for pair, n in common.items()})
    sides = []
    for side, own in enumerate(sizes):
        cells = [(n, own[pair[side]], sizes[1 - side][pair[1 - side]]) for pair, n in common.items()]
        total, own_links = sum(own), sum(comb(size, 2) for size in own)
        # In LEA a singleton has one link, to itself, which only another singleton has too.
        resolved = sum(size * comb(n, 2) / comb(size, 2) if size > 1 else other == 1 for n, size, other in cells)
        sides.append(
            [
                (mentions - len(common), total - len(own)),
                (sum(n * n / size for n, size, _ in cells), total),
                (entity_match, len(own)),
                (mention_match, total),
                (resolved, total),
                (mentions, total),
                (links, own_links),
                (non_links, comb(total, 2) - own_links),
            ]
        )
    return np.array(sides, float).swapaxes(0, 1)


def _pairs_within(common: Overlaps, side: int) -> int:
    """Pairs of shared mentions that this side puts in one chain."""
    shared: Counter[int] = Counter()
    for pair, n in common.items():
        shared[pair[side]] += n
    return sum(comb(n, 2) for n in shared.values())


def _best_alignment(similarity: dict[tuple[int, int], float]) -> float:
    """Most chains overlap just one other, so only the rest need the assignment solver and its dense matrix."""
    rows, columns = Counter(row for row, _ in similarity), Counter(column for _, column in similarity)
    contested = [(row, column) for row, column in similarity if rows[row] > 1 or columns[column] > 1]
    values = [similarity.pop(pair) for pair in contested]
    total = sum(similarity.values())
    if contested:
        places = tuple(np.unique(side, return_inverse=True)[1] for side in zip(*contested, strict=True))
        matrix = np.zeros([side.max() + 1 for side in places])
        matrix[places] = values
        total += matrix[linear_sum_assignment(matrix, maximize=True)].sum()
    return total
