"""MUC, B-cubed and CEAF-e, and their mean: the CoNLL score."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from clincoref.coref.weights import Array

Chains = Sequence[Collection[Hashable]]


def conll_score(documents: Iterable[tuple[Chains, Chains]]) -> float:
    """From 0 to 1, with counts pooled over the (key, response) pairs."""
    found, possible = np.sum([_counts(key, response) for key, response in documents], axis=0)
    recall, precision = (found / np.maximum(possible, 1)).T
    return float(np.mean(2 * recall * precision / np.maximum(recall + precision, 1e-9)))


def _counts(key: Chains, response: Chains) -> Array:
    """Numerators and denominators, by metric, of recall and precision."""
    chain_of = {mention: column for column, chain in enumerate(response) for mention in chain}
    common = np.zeros((len(key), len(response)))
    for row, chain in enumerate(key):
        for column, count in Counter(chain_of[mention] for mention in chain if mention in chain_of).items():
            common[row, column] = count
    sizes = np.array([len(chain) for chain in key])[:, None], np.array([len(chain) for chain in response])[None, :]
    similarity = 2 * common / (sizes[0] + sizes[1])
    links, matched = np.maximum(common - 1, 0).sum(), similarity[linear_sum_assignment(similarity, maximize=True)].sum()
    found = [[links, links], [(common**2 / size).sum() for size in sizes], [matched, matched]]
    possible = [[(size - 1).sum() for size in sizes], [size.sum() for size in sizes], [len(key), len(response)]]
    return np.array([found, possible])
