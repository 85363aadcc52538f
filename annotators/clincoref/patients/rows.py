"""A patient's mentions and entities as rows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from clincoref.coref import persons
from clincoref.coref.mention import Mention
from clincoref.patients.joining import Entity
from clincoref.patients.notes import ResolvedNote, Tie, kind_of
from clincoref.patients.sizes import without_size

_ASSERTIONS = ("negated", "uncertain", "conditional", "generic", "historical")
_MOST_TELLING_MODIFIERS = 3


class MentionRow(NamedTuple):
    patient: str
    note: str
    begin: int
    end: int
    entity: str
    text: str
    section: str
    date: str
    kind: str
    concept: str
    side: str
    site: str
    size: str
    assertion: str
    subject: str
    confidence: float | None
    reason: str


class EntityRow(NamedTuple):
    patient: str
    entity: str
    name: str
    kind: str
    concept: str
    concept_name: str
    side: str
    site: str
    assertion: str
    subject: str
    first_date: str
    last_date: str
    sizes: str
    mentions: int
    notes: int


@dataclass(eq=False, repr=False)
class Patient:
    name: str
    """Empty for a note that has no patient."""
    notes: list[ResolvedNote]
    things: list[Entity]

    @cached_property
    def mentions(self) -> list[MentionRow]:
        """By date, then in text order."""
        order = {note.name: number for number, note in enumerate(self.notes)}
        rows = (row for entity in self.things for row in self._mention_rows(entity))
        return sorted(rows, key=lambda row: (order[row.note], row.begin, -row.end))

    @cached_property
    def entities(self) -> list[EntityRow]:
        """In the order in which they first appear."""
        return list(map(self._entity_row, self.things))

    def _id(self, entity: Entity) -> str:
        return f"{self.name or self.notes[0].name}#{entity.number}"

    def _mention_rows(self, entity: Entity) -> Iterator[MentionRow]:
        kind = kind_of([mention for _, mention in _members(entity)])
        for note, chain, join in entity.appearances:
            ties = [join, *(note.ties[mention] for mention in chain.mentions[1:])]
            for mention, tie in zip(chain.mentions, ties, strict=True):
                yield mention_row(note, mention, kind, tie, self.name, self._id(entity))

    def _entity_row(self, entity: Entity) -> EntityRow:
        members = _members(entity)
        mentions = [mention for _, mention in members]
        nouns = [(note, mention) for note, mention in members if mention.form != "pronoun"] or members
        note, best = max(reversed(nouns), key=lambda member: _worth_as_name(member[1]))
        concept = min(best.concepts, default="")
        assertions = [assertion_of(mention) for _, mention in nouns]
        days = [note.day for note, _ in members if note.day]
        sizes = (f"{n.day or 'undated'}: {size}" for n, mention in members for size in n.sizes.get(mention, ()))
        return EntityRow(
            patient=self.name,
            entity=self._id(entity),
            name=_name(note, best),
            kind=kind_of(mentions),
            concept=concept,
            concept_name=note.concept_names.get(concept, ""),
            side=_commonest(mention.side for mention in mentions),
            site=_commonest(_site(*member) for member in members),
            # What was once suspected and later affirmed is affirmed.
            assertion="affirmed" if "affirmed" in assertions else assertions[-1],
            subject=best.subject,
            first_date=min(days, default=""),
            last_date=max(days, default=""),
            sizes="; ".join(dict.fromkeys(sizes)),
            mentions=len(members),
            notes=len({note for note, _ in members}),
        )


def mention_row(
    note: ResolvedNote, m: Mention, kind: str, tie: Tie | None, patient: str = "", entity: str = ""
) -> MentionRow:
    return MentionRow(
        patient=patient,
        note=note.name,
        begin=m.begin,
        end=m.end,
        entity=entity,
        text=note.words_of(m),
        section="" if m.section_id == "SIMPLE_SEGMENT" else m.section_id,
        date=note.day,
        kind=kind,
        concept=min(m.concepts, default=""),
        side=m.side,
        site=_site(note, m),
        size="; ".join(note.sizes.get(m, ())),
        assertion=assertion_of(m),
        subject=m.subject,
        confidence=tie.confidence if tie else None,
        reason=tie.reason if tie else "",
    )


def assertion_of(mention: Mention) -> str:
    return next((name for name in _ASSERTIONS if getattr(mention, name)), "affirmed")


def _members(entity: Entity) -> list[tuple[ResolvedNote, Mention]]:
    return [(note, mention) for note, chain, _ in entity.appearances for mention in chain.mentions]


def _worth_as_name(m: Mention) -> tuple[bool | int, ...]:
    """A person's name, or a diagnosis rather than a finding, in the words that say most."""
    is_name = m.person in (persons.PATIENT_NAME, persons.CLINICIAN)
    detail = min(len(m.modifiers), _MOST_TELLING_MODIFIERS) + bool(m.side)
    is_sure, stands_alone = not (m.uncertain or m.conditional), m.determiner not in ("definite", "demonstrative")
    return is_name, is_sure, bool(m.concepts), m.group == "disorder", detail, stands_alone, len(m.head)


def _name(note: ResolvedNote, mention: Mention) -> str:
    """Without its article, or a size that may since have changed."""
    words = without_size(note.words_of(mention)).split()
    has_article = mention.determiner != "none" and words[0].lower() == mention.string.partition(" ")[0]
    return " ".join(words[has_article:] or words)


def _site(note: ResolvedNote, mention: Mention) -> str:
    """The most exact: "right upper lobe" rather than "lobe"."""
    return max(sorted(note.concept_names.get(site, site).lower() for site in mention.sites), key=len, default="")


def _commonest(values: Iterable[str]) -> str:
    return next((value for value, _ in Counter(filter(None, values)).most_common(1)), "")
