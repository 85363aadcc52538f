"""Finding a dictionary's terms in a note."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from clincoref.cas.concepts import GROUPS
from clincoref.errors import SetupError, unknown
from clincoref.files import read_rules
from clincoref.terminology.abbreviations import definitions
from clincoref.terminology.dictionary import FOLDER, Concept, Dictionary, Entry
from clincoref.terminology.words import WORD, fold, key_of
from clincoref.text.tokens import Span

LOOKUP_RULES = FOLDER / "lookup.toml"

_CAPITALS = re.compile(r"[A-Z][A-Z0-9]+s?")


class Match(NamedTuple):
    begin: int
    end: int
    concepts: tuple[Concept, ...]


class Matcher:
    """Matches whole words exactly, up to `words.fold`: a name that is not listed never takes a look-alike's concept."""

    def __init__(self, dictionary: Dictionary, rules: Path = LOOKUP_RULES) -> None:
        lists = read_rules(rules)
        self._dictionary = dictionary
        self._ordinary = frozenset(map(fold, lists["ordinary_words"].split()))
        self._nouns_only = frozenset(map(fold, lists["nouns_only"].split()))
        self._any_case = frozenset(lists["any_case"].lower().split())
        self._headings = frozenset(map(key_of, lists["headings"]))
        self._nested_groups = frozenset(lists["nested_groups"])
        self._endings = {
            fold(f"stem{ending}").removeprefix("stem"): Concept("", "", "", "", "", (tui,), group)
            for group, by_type in lists["endings"].items()
            for tui, endings in by_type.items()
            for ending in endings.split()
        }
        if strange := {*self._nested_groups, *lists["endings"]} - GROUPS.keys():
            raise SetupError(f"{rules}: {unknown('group', min(strange), GROUPS)}")
        self._word_entry = lru_cache(maxsize=1 << 16)(self._listed_or_guessed)

    def find(self, text: str, sentences: Sequence[Span], is_noun: Callable[[int], bool]) -> list[Match]:
        """The matches by begin, longest first. `is_noun` tells about the word that begins at an offset."""
        found = {match[:2]: match for begin, end in sentences for match in self._terms(text, begin, end, is_noun)}
        if defined := _defined_meanings(text, list(found.values())):
            found |= {use[:2]: use for use in _uses(text, sentences, defined)}
        matches = sorted(found.values(), key=lambda match: (match.begin, -match.end))
        return list(self._useful(match for match in matches if match.concepts))

    def _terms(self, text: str, begin: int, end: int, is_noun: Callable[[int], bool]) -> Iterator[Match]:
        words = list(WORD.finditer(text, begin, end))
        keys = [fold(word[1]) for word in words]
        entry = self._dictionary.entry
        shouted = text[begin:end].isupper()
        for first, (concepts, continues) in enumerate(map(self._word_entry, keys)):
            if not (concepts or continues):
                continue
            key, last = keys[first], first
            if concepts and not self._stands_alone(text, words[first].span(1), key, shouted, is_noun):
                concepts = ()
            while True:
                if concepts and not (key in self._headings and _ends_heading(words, last)):
                    yield Match(words[first].start(), words[last].end(1), concepts)
                last += 1
                if not continues or last == len(keys):
                    break
                key = f"{key} {keys[last]}"
                concepts, continues = entry(key)

    def _listed_or_guessed(self, word: str) -> Entry:
        entry = self._dictionary.entry(word)
        if entry.concepts or not word[2:].endswith(tuple(self._endings)):
            return entry
        guess = next(concept for ending, concept in self._endings.items() if word.endswith(ending))
        return Entry((guess,), entry.continues)

    def _stands_alone(self, text: str, span: Span, key: str, shouted: bool, is_noun: Callable[[int], bool]) -> bool:
        """Whether one word is meant as a term, and not as the everyday word with the same letters."""
        begin, end = span
        if key in self._ordinary or len(key) < 3:
            word = text[begin:end]
            in_capitals = _CAPITALS.fullmatch(word) is not None and not (shouted and key in self._ordinary)
            return in_capitals or word.lower() in self._any_case
        if key in self._nouns_only:
            # Tokenizers disagree on "back-up", so its tags are not asked.
            return "-" not in (text[begin - 1 : begin], text[end : end + 1]) and is_noun(begin)
        return not key.isdigit()

    def _useful(self, matches: Iterable[Match]) -> Iterator[Match]:
        """Inside a longer term, only concepts of the nested groups count."""
        covered = 0
        for match in matches:
            if match.end > covered:
                covered = match.end
                yield match
            elif nested := tuple(concept for concept in match.concepts if concept.group in self._nested_groups):
                yield Match(match.begin, match.end, nested)


def _ends_heading(words: Sequence[re.Match[str]], index: int) -> bool:
    """Whether a colon follows the word, or it has a capital and ends a sentence that has no stop."""
    return words[index + 1][1] == ":" if index + 1 < len(words) else words[index][1][0].isupper()


def _defined_meanings(text: str, matches: Sequence[Match]) -> dict[str, tuple[Concept, ...]]:
    """Each abbreviation that the note defines, with the concepts of the longest term that ends its long form."""
    defined = definitions(text)
    longest = {match.end: match.concepts for match in reversed(matches)} if defined else {}
    return {short: longest.get(end, ()) for short, end in defined.items()}


def _uses(text: str, sentences: Iterable[Span], defined: dict[str, tuple[Concept, ...]]) -> Iterator[Match]:
    for begin, end in sentences:
        for word in WORD.finditer(text, begin, end):
            if (short := word[1].removesuffix("s")) in defined:
                yield Match(*word.span(1), defined[short])
