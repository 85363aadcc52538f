"""The project's own lexicon: a heading `[TUI: parent, parent]`, then one concept a line with `|` between its terms."""

import re
from collections.abc import Iterator
from pathlib import Path

from clincoref.files import read_text
from clincoref.terminology.lines import parse_lines
from clincoref.terminology.obo import Node

SCHEME = "CLINCOREF"

_HEADING = re.compile(r"\[(T\d{3})(?::(.+))?\]")


def read_lexicon(path: Path) -> Iterator[Node]:
    """Its concepts, whose parents are terms and not yet ids."""
    heading = Node()

    def parse(line: str) -> Iterator[Node]:
        if found := _HEADING.fullmatch(line):
            heading.tui = found[1]
            heading.parents = [parent.strip() for parent in found[2].split(",")] if found[2] else []
        elif not line.startswith("#"):
            if line.startswith("[") or not heading.tui:
                raise ValueError("expected a heading such as [T047] or [T047: infection]")
            name, *synonyms = (term.strip() for term in line.split("|"))
            code = re.sub(r"\W+", "-", name.lower())
            yield Node(f"{SCHEME}:{code}", name, synonyms, heading.parents.copy(), tui=heading.tui)

    return parse_lines(path, read_text(path).splitlines(), parse)
