"""A note cut into sentences and tokens, for the formats that can mark only whole tokens."""

import re
from bisect import bisect_left, bisect_right
from functools import cache
from itertools import pairwise

from clincoref.corpora.notes import WORD, Note, Span
from clincoref.text.segmenter import Segmenter

_segmenter = cache(Segmenter)


class Tokenised:
    """As the pipeline would cut it, except that a mention's ends cut tokens, and no sentence ends inside a mention."""

    def __init__(self, note: Note) -> None:
        text, segmenter = note.text, _segmenter()
        spans = [mention.span for chain in note.chains or [] for mention in chain.mentions]
        sentences = list(segmenter.sentences(text, 0, len(text)))
        tokens = (token for sentence in sentences for token in segmenter.tokens(text, *sentence))
        cuts = sorted({edge for span in (*spans, *tokens) for edge in span})
        self.tokens: list[Span] = [piece for word in WORD.finditer(text) for piece in _cut(word, cuts)]
        self._begins = [begin for begin, _ in self.tokens]
        starts = {0, len(self.tokens), *(bisect_left(self._begins, begin) for begin, _ in sentences)}
        starts.difference_update(index for span in spans for index in self.within(*span)[1:])
        self.sentences = [range(*edges) for edges in pairwise(sorted(starts))]

    def within(self, begin: int, end: int) -> range:
        return range(bisect_left(self._begins, begin), bisect_left(self._begins, end))

    def at(self, offset: int) -> int:
        return bisect_right(self._begins, offset) - 1


def _cut(word: re.Match[str], cuts: list[int]) -> list[Span]:
    begin, end = word.span()
    return list(pairwise([begin, *cuts[bisect_right(cuts, begin) : bisect_left(cuts, end)], end]))
