"""A note as plain lower-case words, so that rules give one result whoever tokenized it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate

from clincoref.text.tokens import Span

BREAK = "\n"
"""The word before, between and after the stretches of a text."""

# Letters and digits part, so that `x2d` reads as `x 2 d`. Dates, times and ranges in digits stay whole.
_WORD = re.compile(r"([^\W\d_]+|\d+(?:(?:/\d+)+|(?:[.:-]\d+|,\d{3}(?!\d))*)|\S)")


def _plain(text: str) -> str:
    """Lower case with one apostrophe and one dash, and of the same length."""
    return text.replace("\u0130", "i").lower().replace("\u2019", "'").replace("\u2013", "-").replace("\u2014", "-")


def words_of(text: str) -> list[str]:
    return _WORD.findall(_plain(text))


class PlainWords:
    """Parallel lists of the words in these stretches of a text."""

    def __init__(self, text: str, stretches: Iterable[Span]) -> None:
        plain = _plain(text)
        pieces, lengths = ["", BREAK], [0, 0]  # gaps and words in turn
        position = 0
        for begin, end in stretches:
            parts = _WORD.split(plain[begin:end])
            first = len(lengths)
            lengths += map(len, parts)
            lengths[first] += begin - position
            lengths.append(0)
            pieces += parts
            pieces.append(BREAK)
            position = end
        offsets = list(accumulate(lengths))
        self.lower = pieces[1::2]
        self.begin = offsets[0::2]
        self.end = offsets[1::2]

    def within(self, begin: int, end: int) -> range:
        """The positions of the words that a span of characters touches."""
        return range(bisect_right(self.end, begin), bisect_left(self.begin, end))

    def span(self, first: int, stop: int) -> Span:
        return self.begin[first], self.end[stop - 1]
