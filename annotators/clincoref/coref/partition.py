"""Decoding by integer programming (Finkel and Manning 2008): the chains whose pairs, all together, gain the most."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse.csgraph import connected_components

from clincoref.coref.linear import Scored, Scorer
from clincoref.coref.links import Link
from clincoref.coref.weights import Array

# These bound the work by counting, since a limit in seconds would make the result depend on the machine's load.
_MOST_GROUPS = 16
_MOST_NODES = 200


def partition_mentions(scorer: Scorer) -> list[Link]:
    """No best chain joins markables that accepted pairs do not connect, so each connected set is solved alone."""
    scored = list(scorer.against_mentions())
    starts = np.cumsum([0, *(len(one.gains) for one in scored)])
    values, antecedents = np.concatenate([s.gains for s in scored]), np.concatenate([s.antecedents for s in scored])
    gains = sparse.csr_matrix((values, antecedents, starts), (scorer.count, scorer.count))
    labels = connected_components(gains > 0, directed=False)[1]
    links: list[Link] = []
    for label in np.flatnonzero(np.bincount(labels) > 1):
        members = np.flatnonzero(labels == label)
        lower = gains[members][:, members].toarray()
        for group in best_partition(lower + lower.T):
            links += _links(members[group], scored)
    return sorted(links)


def best_partition(gains: Array) -> list[list[int]]:
    """Exact for up to _MOST_GROUPS items. More are added a few at a time, to the groups already decided."""
    if (gains >= 0).all():
        return [list(range(len(gains)))]
    closed: list[list[int]] = []
    groups: list[list[int]] = []
    done = 0
    while done < len(gains):
        groups.sort(key=max)
        closed, groups = closed + groups[: -_MOST_GROUPS // 2], groups[-_MOST_GROUPS // 2 :]
        added = range(done, min(done + _MOST_GROUPS - len(groups), len(gains)))
        groups, done = groups + [[item] for item in added], added.stop
        between = np.array([[gains[np.ix_(one, other)].sum() for other in groups] for one in groups])
        labels = _solve(between)
        groups = [
            sorted(item for place in np.flatnonzero(labels == label) for item in groups[place])
            for label in np.unique(labels)
        ]
    return closed + groups


def _solve(gains: Array) -> Array:
    """A label for each item. A variable says that two are together; of three, two such pairs force the third."""
    count = len(gains)
    if count < 3:
        return connected_components(gains > 0, directed=False)[1]
    pairs = np.triu_indices(count, 1)
    variables = np.zeros((count, count), int)
    variables[pairs] = np.arange(len(pairs[0]))
    a, b, c = np.array(list(combinations(range(count), 3))).T
    sides = np.column_stack([variables[a, b], variables[a, c], variables[b, c]])
    sides = np.vstack([np.roll(sides, turn, axis=1) for turn in range(3)])
    triangles = sparse.csr_matrix((np.tile([1, 1, -1], len(sides)), sides.ravel(), np.arange(0, sides.size + 1, 3)))
    # The small cost of every pair keeps apart what nothing speaks for.
    solution = milp(
        1e-4 - gains[pairs],
        integrality=1,
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(triangles, ub=1),
        options={"node_limit": _MOST_NODES, "mip_rel_gap": 0},
    ).x
    together = np.zeros((count, count), bool)
    together[pairs] = False if solution is None else solution > 0.5
    return connected_components(together, directed=False)[1]


def _links(chain: Array, scored: list[Scored]) -> Iterator[Link]:
    """Each member's best link within its chain. One that only later members tie in has no score of its own."""
    for previous, anaphor in zip(chain.tolist(), chain[1:].tolist(), strict=False):
        own = scored[anaphor]
        inside = np.flatnonzero(np.isin(own.antecedents, chain))
        yield own.link(inside[own.gains[inside].argmax()]) if len(inside) else Link(anaphor, previous, 0.5, ())
