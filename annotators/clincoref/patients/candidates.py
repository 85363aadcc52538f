"""The earlier entities that each chain is scored against: a fixed number, however long the record."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from itertools import islice

from clincoref.patients.features import Candidate
from clincoref.patients.profiles import Profile

# What it counts for that a facet of the chain and one of the entity have a value in common.
_AFFINITIES = {
    ("string", "string"): 1.5,
    ("concept", "concept"): 1.5,
    ("head", "head"): 1.0,
    ("word", "word"): 0.7,
    ("family", "family"): 1.0,
    ("site", "site"): 0.5,
    ("size", "size"): 1.0,
    ("day", "day"): 1.5,
}
_INDEXED = {theirs for _, theirs in _AFFINITIES}
_LATEST_WITH_A_VALUE, _CANDIDATES = 30, 8
_SAME_KIND = _SAME_SIDE = 0.4
_EACH_NOTE = 0.2


class EntityIndex:
    """A patient's entities by what is known of them, the latest last."""

    def __init__(self) -> None:
        self._entities: dict[tuple[str, str], dict[Profile, None]] = defaultdict(dict)

    def add(self, entity: Profile, said: Profile) -> None:
        """File the entity under all that a chain has just `said` of it."""
        for facet in _INDEXED:
            for value in said.facets[facet]:
                entities = self._entities[facet, value]
                entities.pop(entity, None)
                entities[entity] = None

    def candidates(self, chains: Sequence[Profile]) -> list[Candidate]:
        found = [candidate for chain in chains for candidate in self._for_chain(chain)]
        best = {c.entity: c.affinity for c in sorted(found, key=lambda candidate: candidate.affinity)}
        return [candidate._replace(behind_rival=best[candidate.entity] - candidate.affinity) for candidate in found]

    def _for_chain(self, chain: Profile) -> list[Candidate]:
        affinity: dict[Profile, float] = defaultdict(float)
        for (own, theirs), weight in _AFFINITIES.items():
            for value in sorted(chain.facets[own]):
                for entity in islice(reversed(self._entities.get((theirs, value), {})), _LATEST_WITH_A_VALUE):
                    affinity[entity] += weight
        for entity in affinity:
            affinity[entity] += _SAME_KIND * bool(chain.facets["kind"] & entity.facets["kind"])
            affinity[entity] += _SAME_SIDE * bool(chain.facets["side"] & entity.facets["side"])
            affinity[entity] += _EACH_NOTE * min(entity.notes, 3)
        ranked = sorted(affinity, key=affinity.__getitem__, reverse=True)
        best = list(islice((entity for entity in ranked if not entity.refuses(chain)), _CANDIDATES))
        first, second = nlargest(2, [0.0, 0.0, *(affinity[entity] for entity in best)])
        return [
            Candidate(chain, entity, affinity[entity], (first if rank else second) - affinity[entity], rank)
            for rank, entity in enumerate(best)
        ]
