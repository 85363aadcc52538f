"""What a note's chain, or a patient's entity so far, says about its thing: the two sides of a comparison."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache, partial

import numpy as np

from clincoref.coref import conflicts, persons
from clincoref.coref.mention import Mention
from clincoref.coref.weights import Array
from clincoref.patients.dates import Written, dates_in
from clincoref.patients.notes import KINDS, NoteChain, ResolvedNote
from clincoref.patients.rules import RULES
from clincoref.patients.settings import DateOrder

FACETS = (
    *("string", "head", "word", "concept", "family", "kind", "side", "site", "size", "label", "setting"),
    *("day", "month", "year", "note_day", "note_month", "note_year"),
)

_MOST_WORDINGS = 6
_CUE_REACH, _DATE_REACH, _SETTING_REACH, _TITLE_CHARACTERS = 5, 4, 8, 120


@lru_cache(50_000)
def families_of(head: str) -> frozenset[str]:
    endings = {head, *(f"*{head[start:]}" for start in range(1, len(head)))}
    return frozenset(name for name, heads in RULES["families"].items() if not endings.isdisjoint(heads))


def _equals(attribute: str, value: str, mention: Mention) -> bool:
    return getattr(mention, attribute) == value


def _is_of_family(name: str, mention: Mention) -> bool:
    return name in families_of(mention.head)


def _follows(cues: frozenset[str], mention: Mention) -> bool:
    start = mention.span.start
    return not cues.isdisjoint(mention.words.lower[max(start - _CUE_REACH, mention.sentence_span.start) : start])


def _is_in(sections: list[str], mention: Mention) -> bool:
    return mention.section_id in sections


_VALUES = {
    "group": ("disorder", "finding", "device", "lab"),
    "determiner": ("definite", "indefinite", "possessive", "demonstrative"),
    "ordinal": ("again", "earlier", "other", "spread"),
    "label": ("nn", "nsubj", "nsubjpass", "pobj", "root"),
    "form": ("name",),
}
_MENTION_TRAITS: dict[str, Callable[[Mention], object]] = {
    **{f"{name}_{value}": partial(_equals, name, value) for name, values in _VALUES.items() for value in values},
    **{f"family_{name}": partial(_is_of_family, name) for name in RULES["families"]},
    **{f"cue_{name}": partial(_follows, frozenset(cues)) for name, cues in RULES["cues"].items()},
    **{f"section_{name}": partial(_is_in, sections) for name, sections in RULES["sections"].items()},
    "plural": lambda m: m.plural,
    "historical": lambda m: m.historical,
    "unsure": lambda m: m.uncertain or m.conditional or m.generic,
    "someone_elses": lambda m: m.subject != "patient",
    "has_concept": lambda m: m.concepts,
    "has_side": lambda m: m.side,
    "has_site": lambda m: m.sites,
    "has_modifier": lambda m: m.modifiers,
    "is_label": lambda m: m.in_heading or m.after() == ":",
    "in_title": lambda m: m.begin < _TITLE_CHARACTERS,
    "before_number": lambda m: m.after(1, "tag") == "CD",
    "in_a_term": lambda m: m.label in ("nn", "amod") and not m.side,
}
TRAITS = (*_MENTION_TRAITS, *(f"kind_{kind}" for kind in KINDS), "is_dated", "is_repeated", "is_frequent")


@dataclass(eq=False)
class Profile:
    wordings: list[Mention]
    """A few mentions that differ in their words."""
    facets: dict[str, set[str]]
    """By the names in FACETS. `day` is one that the text gives for the thing, and `note_day` that of its note."""
    traits: Array
    """Whether any mention has each of TRAITS."""
    relative: str
    """Whose it is, where the text names a relative."""
    note_number: int
    day: date | None
    notes: int = 1
    checks: conflicts.Entity = field(init=False)

    def __post_init__(self) -> None:
        self.checks = conflicts.Entity(self.wordings[0])
        for mention in self.wordings[1:]:
            self.checks.add(mention)
        self.wordings = self.wordings[:_MOST_WORDINGS]

    def refuses(self, later: "Profile") -> bool:
        other_relative = self.relative and later.relative and self.relative != later.relative
        sides = later.facets["side"] and self.facets["side"] and later.facets["side"].isdisjoint(self.facets["side"])
        days = later.facets["day"] and self.facets["day"] and later.facets["day"].isdisjoint(self.facets["day"])
        other_day = days and ("scan" in later.facets["family"] or "time" in later.facets["kind"])
        return bool(other_relative or sides or other_day or any(map(self.checks.refusal, later.wordings)))

    def absorb(self, later: "Profile") -> None:
        for mention in later.wordings:
            self.checks.add(mention)
        wordings = _distinct([*self.wordings, *later.wordings])
        self.wordings = wordings[:2] + wordings[2:][2 - _MOST_WORDINGS :]
        for name, values in later.facets.items():
            self.facets[name] |= values
        self.traits = np.maximum(self.traits, later.traits)
        self.relative = self.relative or later.relative
        self.notes += later.note_number != self.note_number
        self.note_number, self.day = later.note_number, later.day


def profiles_of(note: ResolvedNote, number: int, order: DateOrder | None) -> Iterator[tuple[NoteChain, Profile]]:
    """For each chain of things that has more than pronouns."""
    day = note.date.day
    dates = dates_in(note.text, day, order)
    people = (m for chain in note.chains for m in chain.mentions if m.person == persons.OTHER and m.gender)
    relatives = sorted(people, key=lambda mention: mention.begin)
    for chain in note.chains:
        if chain.kind != "person" and (nouns := chain.nouns):
            facets = _facets(chain, note, dates)
            traits = [any(map(trait, nouns)) for trait in _MENTION_TRAITS.values()]
            traits += [chain.kind == kind for kind in KINDS]
            traits += [bool(facets["month"] | facets["year"]), len(chain.mentions) > 1, len(chain.mentions) > 2]
            relative = _relative_before(nouns[0], relatives)
            yield chain, Profile(_distinct(nouns), facets, np.array(traits, np.float32), relative, number, day)


def _distinct(mentions: Sequence[Mention]) -> list[Mention]:
    return list({mention.bare_string: mention for mention in mentions}.values())


def _relative_before(mention: Mention, relatives: Sequence[Mention]) -> str:
    place = bisect_left(relatives, mention.end, key=lambda relative: relative.begin)
    near = mention.subject != "patient" and place and mention.sentence - relatives[place - 1].sentence <= 1
    return relatives[place - 1].head if near else ""


def _facets(chain: NoteChain, note: ResolvedNote, dates: Sequence[Written]) -> dict[str, set[str]]:
    facets: dict[str, set[str]] = {name: set() for name in FACETS}
    facets["kind"].add(chain.kind)
    for m in chain.nouns:
        facets["string"].add(m.bare_string)
        facets["head"].add(m.head)
        facets["word"] |= {m.head, *m.modifiers}
        facets["concept"] |= m.concepts
        facets["family"] |= families_of(m.head)
        facets["side"] |= {m.side} - {""}
        facets["site"] |= m.sites
        facets["label"] |= m.labels
    for m in chain.mentions:
        facets["size"].update(note.sizes.get(m, ()))
        facets["setting"].update(_setting(m))
        for written in _dates_beside(m, dates):
            for reading in written.readings:
                _add_date(facets, "", *reading)
    if day := note.date.day:
        _add_date(facets, "note_", day.year, day.month, day.day)
        # The scan in a report's title is that day's, however many like it came before.
        if "scan" in facets["family"] and not facets["day"] and _is_title(chain.nouns[0], note.text):
            _add_date(facets, "", day.year, day.month, day.day)
    return facets


def _is_title(mention: Mention, text: str) -> bool:
    if mention.begin > _TITLE_CHARACTERS or mention.sentence > 1 or "\n" in text[: mention.begin].lstrip():
        return False
    words, sentence = mention.words, mention.sentence_span
    return text[mention.begin : mention.end].isupper() or not any(words.tag[i].startswith("VB") for i in sentence)


def _add_date(facets: dict[str, set[str]], prefix: str, year: int, month: int, day: int) -> None:
    for name, value in (("year", year), ("month", month), ("day", day and f"{month}/{day}")):
        if value:
            facets[prefix + name].add(str(value))


def _setting(mention: Mention) -> Iterator[str]:
    """The nouns and adjectives around it."""
    words, sentence, head = mention.words, mention.sentence_span, mention.head_index
    around = range(max(head - _SETTING_REACH, sentence.start), min(head + _SETTING_REACH + 1, sentence.stop))
    return (words.lower[index] for index in around if index != head and words.tag[index][:2] in ("NN", "JJ"))


def _dates_beside(mention: Mention, dates: Sequence[Written]) -> Sequence[Written]:
    """The first date that is in the mention or follows it closely: "the March scan", "biopsy on 3/9"."""
    reach = 0 if mention.form == "time" else _DATE_REACH
    last = max(min(mention.span.stop + reach, mention.sentence_span.stop), mention.span.stop) - 1
    first = bisect_left(dates, mention.begin + 1, key=lambda written: written.end)
    return [written for written in dates[first : first + 1] if written.begin < mention.words.end[last]]
