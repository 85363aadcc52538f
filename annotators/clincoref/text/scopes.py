"""Which words of a note lie in the scope of a cue: negated, uncertain, about a relative, and so on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from clincoref.text.phrases import Phrases, RuleFile
from clincoref.text.plain_words import BREAK, words_of

# A word's state is a set of these bits.
NEGATED, RULED_OUT, UNCERTAIN, CONDITIONAL, GENERIC, HISTORICAL, FAMILY, OTHER_PERSON = (1 << n for n in range(8))

# A body site keeps only whose it is: the other cues are about the finding there.
SUBJECTS = FAMILY | OTHER_PERSON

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
_KINDS = ("cancel", "after", "suffix", "before", "just_before", "prefix", "breaks")
_TAKING_OVER = ("before", "cancel", "breaks")
_GRAMMAR = ("prepositions", "coordinators", "plural_verbs", "participles", "bullets", "definite", "exempt", "pronouns")
_LONGEST_SUBJECT = 25
_LONGEST_COMPOUND = 3


class _Attribute(NamedTuple):
    bit: int
    ends: frozenset[str] = frozenset()
    verbs: frozenset[str] = frozenset()
    pauses: frozenset[str] = frozenset()
    sections: frozenset[str] = frozenset()


class _Cue(NamedTuple):
    first: int
    stop: int
    attribute: _Attribute
    kind: str


class ScopeFinder:
    def __init__(self, path: Path) -> None:
        rules = RuleFile(path)
        rules.table(allowed=("lookalikes", "grammar", "shapes", "lists", *_BITS))
        if not rules.table("grammar", allowed=_GRAMMAR):
            raise rules.error("the table [grammar] is missing")
        self._prepositions = rules.words("grammar", "prepositions")
        self._coordinators = rules.words("grammar", "coordinators")
        self._separators = self._coordinators | {","}
        self._plural_verbs = rules.words("grammar", "plural_verbs")
        self._participles = rules.words("grammar", "participles")
        self._bullets = rules.words("grammar", "bullets")
        self._definite = rules.words("grammar", "definite")
        self._exempt = rules.words("grammar", "exempt")
        self._pronouns = rules.words("grammar", "pronouns")
        self._attributes = {name: _attribute(rules, name) for name in _BITS}
        places = [((_Attribute(0), ""), ["lookalikes"])]
        places += [((self._attributes[name], kind), [name, kind]) for kind in _KINDS for name in _BITS]
        self._cues = Phrases(rules, places)

    def states(self, words: Sequence[str], sections: Iterable[tuple[range, Iterable[str]]] = ()) -> bytearray:
        """The state of each word. A section is its words' positions and its names."""
        states = bytearray(len(words))
        for positions, names in sections:
            keys = {_section_key(name) for name in names}
            if bits := sum(attribute.bit for attribute in self._attributes.values() if keys & attribute.sections):
                for position in positions:
                    states[position] |= bits
        cues = [_Cue(first, stop, *label) for first, stop, label in self._cues.find(words)]
        cue_at = {position: cue for cue in cues for position in range(cue.first, cue.stop)}
        for cue in cues:
            bit = cue.attribute.bit
            for position in self._scope(words, cue, cue_at):
                states[position] = states[position] & ~bit if cue.kind == "cancel" else states[position] | bit
        return states

    def head_of(self, words: Sequence[str], phrase: range) -> int:
        """By word order alone: the last word before any preposition."""
        head = phrase.start
        for position in phrase[1:]:
            if words[position] in self._prepositions and words[position - 1] != "-":
                break
            if words[position].isalpha():
                head = position
        return head

    def narrow(self, state: int, first_word: str, head_word: str) -> int:
        """What is left of its head's state for a phrase that refers to something."""
        if head_word in self._exempt:
            return 0
        return state & ~NEGATED if first_word in self._definite or head_word in self._pronouns else state

    def _scope(self, words: Sequence[str], cue: _Cue, cue_at: Mapping[int, _Cue]) -> Iterable[int]:
        match cue.kind:
            case "before" | "cancel":
                return self._following(words, cue, cue_at)
            case "after":
                return self._preceding(words, cue, cue_at)
            case "just_before":
                return self._compound(words, cue)
            case "prefix":
                return range(cue.stop, len(words))[:1]
            case "suffix":
                return range(cue.first)[-1:]
        return ()

    def _following(self, words: Sequence[str], cue: _Cue, cue_at: Mapping[int, _Cue]) -> list[int]:
        """The rest of the clause, and after "Denies:" each line of a bulleted list.

        A later cue of the same attribute takes over, so no word is visited twice for one attribute.
        """
        attribute, start = cue.attribute, cue.stop
        if opens_list := ":" in words[start - 1 : start + 1]:
            start += words[start] == ":"
            start += words[start] == BREAK
        # In "a history of stroke" the head of the phrase is part of the cue.
        scope = list(range(cue.first, cue.stop)) if words[cue.stop - 1] == "of" else []
        paused, brackets, next_subject = False, 0, None
        for position in range(start, len(words) - 1):
            word, other = words[position], cue_at.get(position)
            if other and other.attribute is attribute and other.kind in _TAKING_OVER:
                break
            if word in attribute.verbs and self._participles.isdisjoint(words[position + 1 : position + 3]):
                return scope[:next_subject]
            brackets += (word == "(") - (word == ")")
            if word in attribute.ends or brackets < 0:
                break
            if word == BREAK:
                if not (opens_list and words[position + 1] in self._bullets):
                    break
                paused, next_subject = False, None
            elif word in self._separators:
                paused, next_subject = False, len(scope) if word in (",", "and") else None
            elif word in attribute.pauses and words[position - 1] != "-" and not (other and other.attribute.bit):
                paused = True
            elif not paused:
                scope.append(position)
        return scope

    def _preceding(self, words: Sequence[str], cue: _Cue, cue_at: Mapping[int, _Cue]) -> Iterator[int]:
        """The subject of a cue such as "is absent", or the label of a form's answer."""
        attribute, start = cue.attribute, cue.first
        in_list, brackets = words[start] in self._plural_verbs, 0
        while start > max(cue.first - _LONGEST_SUBJECT, 0):
            word, other = words[start - 1], cue_at.get(start - 1)
            brackets += (word == ")") - (word == "(")
            if word == BREAK or word in attribute.ends or (word == "," and not (in_list or brackets)):
                break
            if other and (other.kind == "after" or other.attribute is attribute):
                break
            if brackets < 0 and start < cue.first:
                break
            in_list, brackets = in_list or word in self._coordinators, max(brackets, 0)
            start -= 1
        paused = False
        for position in range(start, cue.first):
            if (word := words[position]) in self._separators:
                paused = False
            elif word in self._prepositions and word in attribute.pauses and words[position - 1] != "-":
                paused = True
            elif not paused:
                yield position

    def _compound(self, words: Sequence[str], cue: _Cue) -> Iterator[int]:
        for position in range(cue.stop, len(words))[:_LONGEST_COMPOUND]:
            word = words[position]
            if not word.isalpha() or word in self._prepositions or word in self._coordinators:
                return
            if word in cue.attribute.ends:
                return
            yield position


def _attribute(rules: RuleFile, name: str) -> _Attribute:
    rules.table(name, allowed=(*_KINDS, "ends", "verbs", "pauses", "sections"))
    verbs = rules.words(name, "verbs")
    sections = frozenset(map(_section_key, rules.strings(name, "sections")))
    return _Attribute(_BITS[name], rules.words(name, "ends") | verbs, verbs, rules.words(name, "pauses"), sections)


def _section_key(name: str) -> str:
    return " ".join(word for word in words_of(name) if word.isalnum())
