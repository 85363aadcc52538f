"""The side and body site of a mention, by word order."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from clincoref.text.phrases import Phrases, RuleFile
from clincoref.text.plain_words import BREAK

Site = TypeVar("Site")

SIDES = ("bilateral", "left", "right")

_LONGEST_PHRASE = 6
_FARTHEST_SITE = 3


class Side(NamedTuple):
    positions: range
    value: str


class SideFinder:
    """Mentions are ranges of word positions."""

    def __init__(self, path: Path) -> None:
        rules = RuleFile(path)
        rules.table(allowed=("lookalikes", "links", "ends", "shapes", "lists", "sides"))
        if not rules.table("sides", allowed=SIDES):
            raise rules.error("the table [sides] is missing")
        self._phrases = Phrases(rules, [("", ["lookalikes"]), *((side, ["sides", side]) for side in SIDES)])
        self._links = rules.words("links")
        self._ends = rules.words("ends") | self._links

    def sides(self, words: Sequence[str]) -> dict[int, Side]:
        """Each side that the text names, under the position of each of its words."""
        found = [Side(range(first, stop), value) for first, stop, value in self._phrases.find(words) if value]
        return {position: side for side in found for position in side.positions}

    def side_of(self, words: Sequence[str], mention: range, sides: Mapping[int, Side]) -> Side | None:
        """The side inside the mention, among its modifiers, or after it."""
        for position in (*mention, *self._phrase(words, mention.start - 1, -1)):
            if position in sides:
                return sides[position]
        # "edema bilaterally", "Breast, left:" and "pain on the left", but not "cough, left knee pain".
        following = mention.stop + (words[mention.stop] in (",", "(", "-"))
        side = sides.get(following)
        if side and not self._phrase(words, side.positions.stop, 1):
            return side
        return next((sides[position] for position in self._complement(words, mention) if position in sides), None)

    def site_of(self, words: Sequence[str], mention: range, sites: Mapping[int, Site]) -> Site | None:
        """The site inside the mention, among its modifiers, or after it. `sites` are keyed by their last word."""
        modifiers = self._phrase(words, mention.start - 1, -1)[:_FARTHEST_SITE]
        for position in (*reversed(mention), *modifiers, *reversed(self._complement(words, mention))):
            if position in sites:
                return sites[position]
        return None

    def _complement(self, words: Sequence[str], mention: range) -> list[int]:
        return self._phrase(words, mention.stop + 1, 1) if words[mention.stop] in self._links else []

    def _phrase(self, words: Sequence[str], start: int, step: int) -> list[int]:
        """The positions from `start` to one edge of its noun phrase. A BREAK stands at both ends of the words."""
        positions = []
        for position in range(start, start + step * _LONGEST_PHRASE, step):
            word = words[position]
            if word == BREAK or word in self._ends or not (word[0].isalnum() or word == "-"):
                break
            positions.append(position)
        return positions
