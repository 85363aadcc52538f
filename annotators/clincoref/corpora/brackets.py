"""Reading the brackets with which both CoNLL formats mark mentions."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from clincoref.corpora.draft import malformed

_BRACKET = re.compile(r"\|?(?:\(([^()|]+)(\))?|([^()|]+)\))")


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
