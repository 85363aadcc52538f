"""Finding time expressions."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from clincoref.text.phrases import Phrases, RuleFile
from clincoref.text.plain_words import BREAK, PlainWords

CLASSES = ("SET", "DATE", "TIME", "DURATION", "PREPOSTEXP")

# A line end is read over only where it looks like a hard wrap: before a small letter or a number that is no list mark.
_BREAK = re.compile(r"(?:\n|\r(?!\n))(?![ \t]*(?:[a-z]|\d{1,4}(?![.)]?\d|[.)]\s)|\d{4}|\d+[/:]\d))")


class Time(NamedTuple):
    begin: int
    end: int
    time_class: str


class TimeFinder:
    def __init__(self, path: Path) -> None:
        rules = RuleFile(path)
        rules.table(allowed=("context", "lookalikes", "shapes", "lists", "times"))
        if not rules.table("times", allowed=CLASSES):
            raise rules.error("the table [times] is missing")
        self._phrases = Phrases(rules, [("", ["lookalikes"]), *((name, ["times", name]) for name in CLASSES)])
        self._context = rules.words("context") | {BREAK}

    def find(self, text: str) -> Iterator[Time]:
        words = PlainWords(text, pairwise([0, *(found.start() for found in _BREAK.finditer(text)), len(text)]))
        for first, stop, time_class in self._phrases.find(words.lower):
            if time_class and _stands_alone(text, *words.span(first, stop)):
                kept = [position for position in range(first, stop) if words.lower[position] not in self._context]
                if kept:
                    yield Time(*words.span(kept[0], kept[-1] + 1), time_class)


def _stands_alone(text: str, begin: int, end: int) -> bool:
    """False for part of a code, such as the year in `SP2010`."""
    before, after = text[max(begin - 1, 0) : begin + 1], text[end - 1 : end + 1]
    return not any(len(edge) == 2 and edge.isalnum() for edge in (before, after))
