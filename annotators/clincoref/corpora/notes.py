"""The one form into which every corpus is read."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from clincoref.errors import SetupError

Span: TypeAlias = tuple[int, int]

# Formats differ in white space, and XMI turns the characters that XML forbids into spaces, so neither is text.
CHARACTER = re.compile(r"[^\s\x00-\x1f\ufeff\ufffe\uffff]")
WORD = re.compile(CHARACTER.pattern + "+")


class GoldMention(NamedTuple):
    """Offsets in code points."""

    begin: int
    end: int
    head_begin: int
    head_end: int

    @property
    def span(self) -> Span:
        return self.begin, self.end


class GoldChain(NamedTuple):
    """Its mentions are in text order. A mention that corefers with no other is a chain of one."""

    kind: str
    mentions: list[GoldMention]
    name: str = ""
    """The same in all of a patient's notes, where a corpus follows things across them."""


class Flaw(StrEnum):
    """What a reader could not take as it stood, and what it did."""

    BOTH_LAYERS = "notes with both cTAKES' and DKPro's coreference, read by cTAKES'"
    DANGLING = "references to a mention that does not exist, left out"
    DISCONTINUOUS = "discontinuous spans, read as their enclosing range"
    EMPTY = "spans that cover no text, left out"
    MISQUOTED = "spans whose quoted words differ from the text, read by their offsets"
    OUTSIDE = "spans outside the text, left out"
    REPEATED = "repeated spans, kept only in their first chain"
    SHORT_CHAIN = "chains with fewer than two mentions, read as singletons"


class Note(NamedTuple):
    id: str
    text: str
    chains: list[GoldChain] | None
    """None where the note is not labelled."""
    type: str = ""
    patient: str = ""
    date: str = ""
    flaws: tuple[Flaw, ...] = ()
    """One for each time that the reader met it."""
    from_columns: bool = False
    """The text was rebuilt from CoNLL's column of words, which may hold mere placeholders."""


def text_order(span: Span | GoldMention) -> Span:
    return span[0], -span[1]


def count_flaws(notes: Iterable[Note]) -> Counter[Flaw]:
    return Counter(flaw for note in notes for flaw in note.flaws)


def check_ids_differ(notes: Iterable[Note], corpus: str) -> None:
    if repeated := [name for name, count in Counter(note.id for note in notes).items() if count > 1]:
        raise SetupError(f"{corpus} has more than one note with the id {some_of(repeated)}")


def some_of(names: list[str]) -> str:
    return ", ".join(map(repr, names[:3])) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
