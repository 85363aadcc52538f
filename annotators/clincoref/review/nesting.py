"""A text and its marked spans as one run of pieces, in which marks nest as markup needs."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, Protocol, TypeVar


class Spanned(Protocol):
    @property
    def begin(self) -> int: ...
    @property
    def end(self) -> int: ...


Mark = TypeVar("Mark", bound=Spanned)


class Piece(NamedTuple, Generic[Mark]):
    """Marks open, then comes some text, then marks close. A mark that crosses another's end closes and opens again."""

    opens: list[Mark]
    begin: int
    end: int
    text: str
    closes: list[Mark]


def nest(text: str, marks: Sequence[Mark]) -> Iterator[Piece[Mark]]:
    waiting = sorted((m for m in marks if m.begin < m.end), key=lambda m: (m.begin, -m.end))[::-1]
    cuts = sorted({0, len(text), *(m.begin for m in waiting), *(m.end for m in waiting)})
    inside: list[Mark] = []
    closes: list[Mark] = []
    for begin, end in pairwise(cuts):
        opens = [mark for mark in reversed(closes) if mark.end > begin]
        while waiting and waiting[-1].begin == begin:
            opens.append(waiting.pop())
        inside += opens
        depth = next((depth for depth, mark in enumerate(inside) if mark.end == end), len(inside))
        inside, closes = inside[:depth], inside[depth:][::-1]
        yield Piece(opens, begin, end, text[begin:end], closes)
