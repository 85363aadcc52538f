"""A parsed note as parallel lists, one place a token."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

TOP = -1


@dataclass
class Words:
    begin: list[int]
    end: list[int]
    word: list[str]
    lower: list[str]
    lemma: list[str]
    tag: list[str]
    label: list[str]
    governor: list[int]
    """The index of the governing word, or TOP."""
    sentence: list[int]

    def __len__(self) -> int:
        return len(self.begin)

    @cached_property
    def children(self) -> list[list[int]]:
        """Each word's dependents. The last list, at TOP, holds the top words."""
        children: list[list[int]] = [[] for _ in range(len(self) + 1)]
        for index, governor in enumerate(self.governor):
            children[governor].append(index)
        return children

    def within(self, begin: int, end: int) -> range:
        """The words that overlap a span of characters."""
        return range(bisect_right(self.end, begin), bisect_left(self.begin, end))

    def head_of(self, begin: int, end: int) -> int | None:
        return self.head_among(self.within(begin, end))

    def head_among(self, span: range) -> int | None:
        """Of the words governed from outside the span, the last noun, else the last that is not punctuation."""
        if len(span) < 2:
            return span[0] if span else None
        tops = [index for index in span if self.governor[index] not in span] or list(span)
        if tops == [span.start] and self.lower[span.start] == "left":  # taken for the verb in "has left knee pain"
            return self.head_among(span[1:])
        if len(tops) == 1:
            return tops[0]
        return max(tops, key=lambda index: (self.tag[index].startswith("NN"), self.label[index] != "punct", index))
