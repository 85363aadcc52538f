"""Cutting a note into paragraphs and sentences."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from clincoref.text.tokens import Span

LINE_END = r"(?:\r\n|\n|\r(?!\n))"

_BLANK_LINE = re.compile(rf"{LINE_END}[^\S\r\n]*{LINE_END}")
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_MARKER = r"(?:\(?(?:\d{1,2}|[A-Za-z])[.)](?=\s)|\d{1,2}\.(?=[A-Z])|[-*\u2022\u00b7#>](?!\d))"
_OPENS_ITEM = re.compile(rf"{_MARKER}|[A-Z][\w/()' -]{{0,45}}:(?!\d)")
# THYME's tags are not part of the note.
_TAG_LINE = re.compile(r"\[(?:(?:start|end) section id=|meta )[^\]\r\n]*\]")
_ONLY_MARKER = re.compile(r"\s*\(?(?:\d{1,2}|[A-Za-z])\.")
_CLOSES = re.compile(r"[.?!:][\"')\]]*$")
_LAST_WORD = re.compile(r"[\w.]*$")
_STOP = re.compile(r"[.?!][\"\u201d')\]]*(?=\s+\S|[A-Z][a-z]+\b|(?<=[A-Z]{3}\.)[A-Z]{4,}\b)|:(?=\s+[A-Z0-9])")
# After a single space only one word is surely a label: "LUNGS: NO WHEEZES HEART: REGULAR".
_ANSWER = re.compile(r":[ \t]*([A-Za-z]+)(?=(?: [A-Z]\w+|(?:\t|  )[ \t]*[A-Z]\w+(?:[ /-]\w+){0,3}):(?!\d\d))")
_NEXT_WORD = re.compile(r"\s*(\S{1,20})")
_SHOUTED_LABEL = re.compile(r"\s*[A-Z][A-Z/&,()' -]{2,50}:\s+(?:[A-Z] )?(?:[A-Z]?[a-z]|\d\.\s)")
_SHORTEST_WRAPPED_LINE = 50


def trimmed(text: str, cuts: Iterable[int]) -> list[Span]:
    """The stretches between cuts, without the white space around them."""
    spans = []
    for begin, end in pairwise(cuts):
        piece = text[begin:end]
        if content := piece.strip():
            start = begin + len(piece) - len(piece.lstrip())
            spans.append((start, start + len(content)))
    return spans


def paragraphs(text: str) -> list[Span]:
    return trimmed(text, [0, *(blank.start() for blank in _BLANK_LINE.finditer(text)), len(text)])


class SentenceSplitter:
    """Ends a sentence at a stop, an upper-case heading, an answer, and a line end that is not a hard wrap."""

    def __init__(
        self, abbreviations: Iterable[str], unfinished: Iterable[str], openers: Iterable[str], answers: Iterable[str]
    ) -> None:
        self._abbreviations = frozenset(word.lower() for word in abbreviations)
        self._unfinished = frozenset(word.lower() for word in unfinished)
        self._openers = frozenset(word.lower() for word in openers)
        self._answers = frozenset(word.lower() for word in answers)

    def split(self, text: str, begin: int, end: int) -> list[Span]:
        edges = [begin, *(edge for tag in _TAG_LINE.finditer(text, begin, end) for edge in tag.span()), end]
        sentences = []
        for first, last in zip(edges[::2], edges[1::2], strict=True):
            answers = (m.end() for m in _ANSWER.finditer(text, first, last) if m[1].lower() in self._answers)
            for start, stop in pairwise(sorted([first, *self._line_breaks(text, first, last), *answers, last])):
                sentences += trimmed(text, [start, *self._stops(text, start, stop), stop])
        return sentences

    def _line_breaks(self, text: str, begin: int, end: int) -> Iterator[int]:
        for line, following in pairwise(_LINE.finditer(text, begin, end)):
            if _BLANK_LINE.search(text, line.end(), following.start()) or not self._wraps(line[0], following[0]):
                yield following.start()

    def _wraps(self, line: str, following: str) -> bool:
        last = _last_word(line, len(line))
        if last.endswith(".") and last[:-1].lower() in self._abbreviations:
            return not _OPENS_ITEM.match(following)
        if _CLOSES.search(line[-5:]) or _OPENS_ITEM.match(following):
            return False
        if line[-1] in ",(&" or (last.lower() in self._unfinished and last != "A"):
            return True
        if len(line) >= _SHORTEST_WRAPPED_LINE:
            return not following[0].isupper() or (line[-15:].isupper() and following.isupper() and "." in following)
        return following[0].islower() and "." in following and not line.islower()

    def _stops(self, text: str, begin: int, end: int) -> Iterator[int]:
        for stop in _STOP.finditer(text, begin, end):
            if self._ends_sentence(text, begin, stop):
                begin = stop.end()
                yield begin

    def _ends_sentence(self, text: str, begin: int, stop: re.Match[str]) -> bool:
        if stop[0] == ":":
            label = _SHOUTED_LABEL.match(text, begin)
            return label is not None and stop.start() < label.end()
        word = _last_word(text, stop.start())
        following = _NEXT_WORD.match(text, stop.end())
        after = following[1] if following else ""
        if stop[0][0] != ".":
            return bool(word) and not after[:1].islower()
        if word.lower() in self._abbreviations or _ONLY_MARKER.fullmatch(text, begin, stop.end()):
            return False
        if len(word) == 1 and word.isalpha():  # "E. coli", "John F. Smith", but "hepatitis C. She"
            return after[:1].isupper() and after.lower().rstrip(",") in self._openers
        if after[:1].islower():
            return len(word) > 3 and "." not in word
        return not (
            after[:1].isdigit() and word[-1:].isdigit() and len(word) < 3 and not _OPENS_ITEM.match(after + " ")
        )


def _last_word(text: str, end: int) -> str:
    found = _LAST_WORD.search(text[max(end - 20, 0) : end])
    return found[0] if found else ""
