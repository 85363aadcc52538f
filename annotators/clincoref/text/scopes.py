"""Which words of a note lie in the scope of a cue: negated, uncertain, about a relative, and so on."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from clincoref.text.phrases import Phrases, RuleFile
from clincoref.text.plain_words import BREAK, PlainWords, words_of

# A word's state is a set of these bits.
NEGATED, RULED_OUT, UNCERTAIN, CONDITIONAL, GENERIC, HISTORICAL, FAMILY, OTHER_PERSON = (1 << n for n in range(8))

_BITS = {
    "negated": NEGATED,
    "ruled_out": RULED_OUT,
    "uncertain": UNCERTAIN,
    "conditional": CONDITIONAL,
    "generic": GENERIC,
    "historical": HISTORICAL,
    "family_member": FAMILY,
    "other": OTHER_PERSON,
}
_REACHES = ("cancel", "after", "just_after", "before", "just_before")
_GRAMMAR = ("prepositions", "coordinators", "plural_verbs", "bullets", "definite", "people", "pronouns")
_LONGEST_SUBJECT = 25
_LONGEST_COMPOUND = 3


class _Attribute(NamedTuple):
    bit: int
    ends: frozenset[str]
    pauses: frozenset[str]
    sections: frozenset[str]


class _Cue(NamedTuple):
    stop: int
    attribute: _Attribute | None
    reach: str


class ScopeFinder:
    def __init__(self, path: Path) -> None:
        rules = RuleFile(path)
        rules.table(allowed=("lookalikes", "breaks", "grammar", "shapes", "lists", *_BITS))
        if not rules.table("grammar", allowed=_GRAMMAR):
            raise rules.error("the table [grammar] is missing")
        (
            self.prepositions,
            self._coordinators,
            self._plural_verbs,
            self._bullets,
            self.definite,
            self.people,
            self.pronouns,
        ) = (rules.words("grammar", name) for name in _GRAMMAR)
        self._attributes = {name: _attribute(rules, name) for name in _BITS}
        places: list[tuple[tuple[_Attribute | None, str], list[str]]] = [
            ((None, "none"), ["lookalikes"]),
            ((None, "break"), ["breaks"]),
        ]
        places += [((self._attributes[name], reach), [name, reach]) for reach in _REACHES for name in _BITS]
        self._cues = Phrases(rules, places)

    def states(self, words: PlainWords, sections: Iterable[tuple[range, Iterable[str]]] = ()) -> bytearray:
        """The state of each word. A section is its words' positions and its names."""
        lower = words.lower
        states = bytearray(len(lower))
        cues = {first: _Cue(stop, *label) for first, stop, label in self._cues.find(lower)}
        for positions, names in sections:
            keys = {_section_key(name) for name in names}
            if bits := sum(attribute.bit for attribute in self._attributes.values() if keys & attribute.sections):
                states[positions.start : positions.stop] = bytes(bits | states[position] for position in positions)
        inside = {position: cue for first, cue in cues.items() for position in range(first, cue.stop)}
        for first, cue in cues.items():
            if (attribute := cue.attribute) is None:
                continue
            if cue.reach == "cancel":
                for position in range(first, lower.index(BREAK, cue.stop - 1)):
                    states[position] &= ~attribute.bit
                continue
            if cue.reach == "before":
                scope = self._after(lower, inside, attribute, cue.stop)
            elif cue.reach == "after":
                scope = self._before(lower, inside, attribute, first)
            elif cue.reach == "just_before":
                scope = self._compound(lower, attribute, range(cue.stop, len(lower))[:_LONGEST_COMPOUND])
            else:
                scope = self._compound(lower, attribute, range(first - 1, -1, -1)[:1])
            for position in scope:
                states[position] |= attribute.bit
        return states

    def _after(self, lower: list[str], inside: dict[int, _Cue], attribute: _Attribute, start: int) -> list[int]:
        """The scope that follows a cue. After "Denies:" it takes in each line of a bulleted list."""
        opens_list = lower[start : start + 1] == [":"]
        if opens_list:
            start += 2 if lower[start + 1] == BREAK else 1
        scope, paused = [], False
        for position in range(start, len(lower)):
            word = lower[position]
            if word == BREAK:
                if not (opens_list and position + 1 < len(lower) and lower[position + 1] in self._bullets):
                    break
                paused = False
            elif (cue := inside.get(position)) is not None:
                if cue.reach == "break" or word in attribute.ends:
                    break
                if cue.attribute is attribute and cue.reach in ("before", "cancel"):
                    break
                if cue.reach == "none" and word in attribute.pauses:
                    paused = True
                if not paused:
                    scope.append(position)
            elif word in attribute.ends:
                break
            elif word in attribute.pauses and lower[position - 1] != "-":
                paused = True
            elif word == "," or word in self._coordinators:
                paused = False
            elif not paused:
                scope.append(position)
        return scope

    def _before(self, lower: list[str], inside: dict[int, _Cue], attribute: _Attribute, stop: int) -> list[int]:
        """The subject of a cue such as "is absent", or the label of a form's answer."""
        in_list = lower[stop] in self._plural_verbs
        start = stop
        while start > max(stop - _LONGEST_SUBJECT, 0):
            word, cue = lower[start - 1], inside.get(start - 1)
            if word == BREAK or word in attribute.ends or (word == "," and not in_list):
                break
            if cue is not None and (cue.reach in ("break", "after") or cue.attribute is attribute):
                break
            in_list = in_list or word in self._coordinators
            start -= 1
        scope, paused = [], False
        for position in range(start, stop):
            if lower[position] in self.prepositions and lower[position] in attribute.pauses and scope:
                paused = True
            elif lower[position] == "," or lower[position] in self._coordinators:
                paused = False
            elif not paused:
                scope.append(position)
        return scope

    def _compound(self, lower: list[str], attribute: _Attribute, positions: range) -> list[int]:
        scope = []
        for position in positions:
            word = lower[position]
            if not word.isalpha() or word in attribute.ends or word in self.prepositions or word in self._coordinators:
                break
            scope.append(position)
        return scope


def _attribute(rules: RuleFile, name: str) -> _Attribute:
    rules.table(name, allowed=(*_REACHES, "ends", "pauses", "sections"))
    sections = frozenset(map(_section_key, rules.strings(name, "sections")))
    return _Attribute(_BITS[name], rules.words(name, "ends"), rules.words(name, "pauses"), sections)


def _section_key(name: str) -> str:
    return " ".join(word for word in words_of(name) if word.isalnum())
