"""Finding a dictionary's terms in a note."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from clincoref.files import read_rules
from clincoref.terminology.abbreviations import definitions
from clincoref.terminology.dictionary import FOLDER, Concept, Dictionary
from clincoref.terminology.words import WORD, fold

LOOKUP_RULES = FOLDER / "lookup.toml"

Span = tuple[int, int]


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
        self._nested_groups = frozenset(lists["nested_groups"])

    def find(self, text: str, sentences: Sequence[Span], is_noun: Callable[[int], bool]) -> list[Match]:
        """The matches by begin, longest first. `is_noun` tells about the word that begins at an offset."""
        matches = [match for begin, end in sentences for match in self._terms(text, begin, end, is_noun)]
        if defined := _defined_meanings(text, matches):
            uses = dict(_uses(text, sentences, defined))
            matches = [match for match in matches if match[:2] not in uses]
            matches += [Match(*span, concepts) for span, concepts in uses.items() if concepts]
        matches.sort(key=lambda match: (match.begin, -match.end))
        return list(self._useful(matches))

    def _terms(self, text: str, begin: int, end: int, is_noun: Callable[[int], bool]) -> Iterator[Match]:
        words = list(WORD.finditer(text, begin, end))
        keys = [fold(word[1]) for word in words]
        entry = self._dictionary.entry
        shouted = text[begin:end].isupper()
        for first, (concepts, continues) in enumerate(map(entry, keys)):
            if concepts and self._stands_alone(text, words[first].span(1), keys[first], shouted, is_noun):
                yield Match(*words[first].span(1), concepts)
            if continues:
                key, last = keys[first], first + 1
                while continues and last < len(keys):
                    key = f"{key} {keys[last]}"
                    concepts, continues = entry(key)
                    if concepts:
                        yield Match(words[first].start(), words[last].end(1), concepts)
                    last += 1

    def _stands_alone(self, text: str, span: Span, key: str, shouted: bool, is_noun: Callable[[int], bool]) -> bool:
        """Whether one word is meant as a term, and not as the everyday word with the same letters."""
        begin, end = span
        if key in self._ordinary or len(key) < 3:
            word = text[begin:end]
            in_capitals = len(word) > 1 and word.isupper() and not (shouted and key in self._ordinary)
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


def _defined_meanings(text: str, matches: Sequence[Match]) -> dict[str, tuple[Concept, ...]]:
    """Each abbreviation that the note defines, with the concepts of the longest term that ends its long form."""
    defined = definitions(text)
    longest = {match.end: match.concepts for match in reversed(matches)} if defined else {}
    return {short: longest.get(end, ()) for short, end in defined.items()}


def _uses(
    text: str, sentences: Iterable[Span], defined: dict[str, tuple[Concept, ...]]
) -> Iterator[tuple[Span, tuple[Concept, ...]]]:
    for begin, end in sentences:
        for word in WORD.finditer(text, begin, end):
            if (short := word[1].removesuffix("s")) in defined:
                yield word.span(1), defined[short]
