"""What stands near a mention and may tell it from another: a side, a body site, a size, a time."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar

from clincoref.coref.mention import NONE, Mention
from clincoref.coref.wording import Wording
from clincoref.text.words import Words

Fact = TypeVar("Fact")

_NEARBY_WORDS = 12
_SIDE_LASTS_WORDS = 60
_SIDE_FOLLOWS_WORDS = 4


class _Facts(Generic[Fact]):
    def __init__(self, by_place: Mapping[int, Fact]) -> None:
        self._places = sorted(by_place)
        self._facts = [by_place[place] for place in self._places]

    def between(self, start: int, stop: int) -> list[Fact]:
        return self._facts[bisect_left(self._places, start) : bisect_left(self._places, stop)]


def add_surroundings(
    words: Words, mentions: Sequence[Mention], site_concepts: Mapping[int, frozenset[str]], wording: Wording
) -> None:
    sites = _Facts(site_concepts)
    sides = _Facts({place: wording.sides[word] for place, word in enumerate(words.lower) if word in wording.sides})
    numbers = (place for place, word in enumerate(words.lower) if word[:1].isdigit())
    sizes = _Facts({place: size for place in numbers if (size := wording.size_at(words, place))})
    times = _Facts({mention.head_index: mention.string for mention in mentions if mention.form == "time"})
    for mention in mentions:
        if mention.person:
            continue
        head, span, sentence = mention.head_index, mention.span, mention.sentence_span
        start, stop = max(head - _NEARBY_WORDS, sentence.start), min(head + _NEARBY_WORDS, sentence.stop)
        if near := sites.between(start, head) + sites.between(head + 1, stop):
            mention.sites = NONE.union(*sites.between(span.start, head), *sites.between(head + 1, span.stop))
            mention.nearby_sites = mention.sites or NONE.union(*near)
        mention.nearby_sizes = mention.sizes or frozenset(sizes.between(span.stop, stop))
        if when := times.between(head + 1, stop) or times.between(start, head)[-1:]:
            mention.nearby_time = when[0]
        # One named just after it in its sentence, or else the side last named.
        following = sides.between(span.stop, min(span.stop + _SIDE_FOLLOWS_WORDS, sentence.stop))
        side = following or sides.between(head - _SIDE_LASTS_WORDS, span.stop)[-1:]
        mention.nearby_side = mention.side or (side[0] if side else "")
