"""Following one patient's entities: each chain of a note joins an entity of the notes before, or starts one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from clincoref.coref.persons import PersonFinder
from clincoref.coref.weights import Array
from clincoref.patients.candidates import EntityIndex
from clincoref.patients.features import Candidate
from clincoref.patients.mending import mend
from clincoref.patients.notes import NoteChain, ResolvedNote, Tie
from clincoref.patients.people import people_of
from clincoref.patients.profiles import Profile, profiles_of
from clincoref.patients.settings import Settings

Score = Callable[[Sequence[Candidate]], Array]

_BLOCK = 2048
# The resolver saw both chains of the note and kept them apart, so it takes more to put them in one entity.
_SECOND_CHAIN = 0.2
_REASONS = {
    "string": "same_string",
    "head": "same_head",
    "concept": "shared_concept",
    "family": "related_words",
    "side": "same_side",
    "site": "same_site",
    "size": "same_size",
    "day": "same_date",
}


class Appearance(NamedTuple):
    note: ResolvedNote
    chain: NoteChain
    tie: Tie | None
    """To the notes before. An entity's first chain has none."""


@dataclass(eq=False)
class Entity:
    number: int
    appearances: list[Appearance] = field(default_factory=list)


class Joiner:
    """It never looks ahead or goes back on a decision, so a later note cannot change an earlier one's entities."""

    def __init__(self, score: Score, finder: PersonFinder, settings: Settings) -> None:
        self._score, self._finder, self._settings = score, finder, settings
        self._index = EntityIndex()
        self._known: dict[Profile | str, Entity] = {}
        self._entities: list[Entity] = []

    def follow(self, notes: Iterable[ResolvedNote]) -> list[Entity]:
        for number, note in enumerate(notes):
            self._add(mend(note, self._settings.split_below), number)
        return self._entities

    def _add(self, note: ResolvedNote, number: int) -> None:
        things = dict(profiles_of(note, number, self._settings.date_order))
        people = dict(people_of(note, self._finder))
        joins = self._join(list(things.values()))
        for chain in note.chains:
            key: Profile | str | None
            if said := things.get(chain):
                key, tie = joins.get(said, (said, None))
                self._index.add(key, said)
            else:
                key = people.get(chain)
                tie = Tie(1.0, "same_person") if key in self._known else None
            if not key or (entity := self._known.get(key)) is None:
                self._entities.append(entity := Entity(len(self._entities) + 1))
                if key:
                    self._known[key] = entity
            entity.appearances.append(Appearance(note, chain, tie))

    def _join(self, chains: Sequence[Profile]) -> dict[Profile, tuple[Profile, Tie]]:
        """The surest joins go first, and each is checked against those already made."""
        candidates = self._index.candidates(chains)
        blocks = (candidates[start : start + _BLOCK] for start in range(0, len(candidates), _BLOCK))
        scores = np.concatenate([[], *map(self._score, blocks)]).tolist()
        joins: dict[Profile, tuple[Profile, Tie]] = {}
        for score, (chain, entity, *_) in sorted(zip(scores, candidates, strict=True), key=lambda pair: -pair[0]):
            if score > self._needed(chain, entity) and chain not in joins and not entity.refuses(chain):
                joins[chain] = entity, Tie(round(score, 4), _reason(chain, entity))
                entity.absorb(chain)
        return joins

    def _needed(self, chain: Profile, entity: Profile) -> float:
        needed = self._settings.threshold + _SECOND_CHAIN * (entity.note_number == chain.note_number)
        is_problem = "problem" in chain.facets["kind"] or "problem" in entity.facets["kind"]
        return max(needed, self._settings.problem_threshold * is_problem)


def _reason(chain: Profile, entity: Profile) -> str:
    shared = [facet for facet in _REASONS if chain.facets[facet] & entity.facets[facet]]
    return " ".join(_REASONS[facet] for facet in shared if facet != "family" or "head" not in shared) or "context"
