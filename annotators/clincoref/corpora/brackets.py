"""The brackets with which both CoNLL formats mark mentions."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from clincoref.corpora.draft import malformed

_BRACKET = re.compile(r"\|?(?:\(([^()|]+)(\))?|([^()|]+)\))")

log = logging.getLogger(__name__)


class Bracketed(NamedTuple):
    label: str
    fields: list[str]
    """What the opening bracket holds, the label included."""
    words: range


class Brackets:
    """Those of one document."""

    def __init__(self, path: Path, label_field: int = 0) -> None:
        self.path = path
        self.label_field = label_field
        self._found: list[Bracketed] = []
        self._open: dict[str, list[tuple[int, int]]] = defaultdict(list)
        """For each label, the place among those found and the line of each bracket still open."""

    def read(self, cell: str, word: int, line: int) -> None:
        if _BRACKET.sub("", cell):
            raise malformed(self.path, line, "expected coreference brackets such as (1), (1 or 1)")
        for opening, also_closes, closing in _BRACKET.findall(cell):
            if opening:
                fields = opening.split("-")
                label = fields[min(self.label_field, len(fields) - 1)]
                if not also_closes:
                    self._open[label].append((len(self._found), line))
                self._found.append(Bracketed(label, fields, range(word, word + 1)))
            elif self._open[closing]:
                place, _ = self._open[closing].pop()
                self._found[place] = self._found[place]._replace(words=range(self._found[place].words.start, word + 1))
            else:
                raise malformed(self.path, line, "a mention closes that was not opened")

    def finish(self) -> list[Bracketed]:
        """The mentions, in the order in which they open."""
        if lines := [line for still_open in self._open.values() for _, line in still_open]:
            raise malformed(self.path, min(lines), "a mention opens that is never closed")
        return self._found


def spell_brackets(mentions: Sequence[Bracketed], separator: str, note: str) -> dict[int, str]:
    """The cell of each word at which a mention opens or closes."""
    openings: dict[int, list[str]] = defaultdict(list)
    closings: dict[int, list[str]] = defaultdict(list)
    singles: dict[int, list[str]] = defaultdict(list)
    last_words: dict[str, list[int]] = defaultdict(list)
    crossing = 0
    for label, fields, words in sorted(mentions, key=lambda mention: (mention.words.start, -mention.words.stop)):
        first, last = words[0], words[-1]
        if first == last:
            singles[first].append(f"({'-'.join(fields)})")
        else:
            openings[first].append(f"({'-'.join(fields)}")
            closings[last].insert(0, f"{label})")
            last_words[label] = [other for other in last_words[label] if other > first]
            crossing += any(other < last for other in last_words[label])
            last_words[label].append(last)
    if crossing:
        log.warning(
            "warning: note %r: mentions that cross one of their own chain will read as nested: %d", note, crossing
        )
    # With no separator, an opening bracket just before a closing one would read as a single mention.
    return {
        word: separator.join(
            closings[word] + openings[word] + singles[word] if openings[word] else singles[word] + closings[word]
        )
        for word in {*openings, *closings, *singles}
    }
