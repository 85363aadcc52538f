"""Reading a mention's own words: its head, determiner, modifiers, side and size."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from clincoref.coref.mention import Mention
from clincoref.text.words import TOP, Words

_PLURAL = re.compile(r"(?<=..)ies$|(?<=ss|sh)es$|(?<=[^a]ch)es$|(?<=..[^siu])s$")
_MOST_WORDS = 30
_HIGHEST_VERB = 4
_FARTHEST_PREDICATE = 6
_OPENS_CLAUSE = frozenset({"to", "for", "whether", "if", "why", "how", "what", "when", "which"})


class _Word(NamedTuple):
    stem: str
    content: tuple[str, ...]
    side: str
    ordinal: str
    is_number: bool


class Wording:
    def __init__(self, rules: dict[str, Any]) -> None:
        self.sides = _inverted(rules["sides"])
        self._attitude_verbs = frozenset(rules["attitude_verbs"])
        self._clause_predicates = frozenset(rules["clause_predicates"])
        self._that_predicates = frozenset(rules["that_predicates"])
        self._determiners = _inverted(rules["determiners"])
        self._ordinals = _inverted(rules["ordinals"])
        self._spellings: dict[str, str] = rules["spellings"]
        self._plural_pronouns = frozenset(rules["plural_pronouns"])
        self._size_units = frozenset(rules["size_units"])
        self._function_words = frozenset(rules["function_words"]) | self._determiners.keys()
        self._look_up = lru_cache(maxsize=50_000)(self._analyse)

    def stem(self, word: str) -> str:
        """A lower-case word in the singular."""
        return self._look_up(word).stem

    def describe(self, mention: Mention) -> None:
        words, head = mention.words, mention.head_index
        tag, lower = words.tag[head], words.lower[head]
        first = mention.span.start
        if tag.startswith("PRP") or lower in ("it", "its") or self._determiners.get(lower) == "demonstrative":
            mention.form, mention.head, mention.plural = "pronoun", lower, lower in self._plural_pronouns
            mention.dummy = lower == "it" and self._awaits_clause(words, head)
        else:
            mention.head = self.stem(lower)
            mention.form = "name" if tag.startswith("NNP") else "noun"
            mention.plural = tag.endswith("S")
        mention.determiner = self._determiners.get(words.lower[first], "none")
        above = words.governor[head]
        for _ in range(_HIGHEST_VERB):
            if above == TOP or mention.under_attitude:
                break
            mention.under_attitude, above = words.lemma[above] in self._attitude_verbs, words.governor[above]
        span = mention.span[:_MOST_WORDS]
        entries = [self._look_up(word) for word in words.lower[first : span.stop]]
        stems = [entry.stem for entry in entries]
        mention.string = " ".join(stems)
        mention.bare_string = " ".join(stems[1:]) if mention.determiner != "none" and head > first else mention.string
        if len(span) > 1:
            self._describe_modifiers(mention, span, entries)

    def _awaits_clause(self, words: Words, pronoun: int) -> bool:
        for index in range(pronoun + 1, min(pronoun + _FARTHEST_PREDICATE, len(words) - 1)):
            word, following = words.lower[index : index + 2]
            if word in self._clause_predicates or word in self._that_predicates:
                return following == "that" or (word in self._clause_predicates and following in _OPENS_CLAUSE)
            if not words.tag[index].startswith(("VB", "MD", "RB", "DT", "PRP$")):
                break
        return False

    def _describe_modifiers(self, mention: Mention, span: range, entries: list[_Word]) -> None:
        words = mention.words
        modifiers: list[str] = []
        sizes, labels = [], []
        for index, entry in zip(span, entries, strict=True):
            if index == mention.head_index:
                continue
            if entry.side:
                mention.side = entry.side if mention.side in ("", entry.side) else "both"
            elif entry.is_number:
                if size := self.size_at(words, index):
                    sizes.append(size)
                else:
                    labels.append(entry.stem)
            elif len(entry.stem) == 1 and index > span.start and words.word[index].isupper():
                labels.append(entry.stem)
            else:
                modifiers += entry.content
            if entry.ordinal and index < mention.head_index:
                mention.ordinal = mention.ordinal or entry.ordinal
            if entry.stem == "'s" and index < mention.head_index:
                mention.determiner, modifiers = "possessive", []
        mention.modifiers, mention.sizes, mention.labels = frozenset(modifiers), frozenset(sizes), frozenset(labels)

    def size_at(self, words: Words, index: int) -> str:
        """The number at `index`, if it is a length."""
        number, _, unit = words.lower[index].partition("-")
        following = words.lower[index + 1] if index + 1 < len(words) else ""
        return number.removesuffix(".0") if following in self._size_units or unit in self._size_units else ""

    def _analyse(self, word: str) -> _Word:
        stem = self._singular(word)
        parts = [self._singular(part) for part in word.split("-")]
        content = tuple(part for part in parts if part[:1].isalpha() and part not in self._function_words)
        if word in self._function_words:
            stem, content = word, ()
        return _Word(stem, content, self.sides.get(word, ""), self._ordinals.get(word, ""), any(map(str.isdigit, word)))

    def _singular(self, word: str) -> str:
        return self._spellings.get(word) or _PLURAL.sub(lambda ending: "y" * (ending[0] == "ies"), word)


def _inverted(table: dict[str, list[str]]) -> dict[str, str]:
    return {word: name for name, words in table.items() for word in words}
