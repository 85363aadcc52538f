"""A note with its chains, for a terminal or a notebook."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cassis import Cas

from clincoref.cas.plain_chains import chains
from clincoref.review.nesting import Spanned, nest
from clincoref.review.templates import render

# A terminal would obey these, or reorder the line for them.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ANSI_COLOURS = (36, 33, 35, 32, 31, 34)


class _Mark(NamedTuple):
    begin: int
    end: int
    chain: int


class Display:
    """Printed, each mention is `[words]n`, where n numbers its chain. A notebook shows it in colour."""

    def __init__(self, text: str, chains: Iterable[Sequence[Spanned]]) -> None:
        self._text = text
        self._marks = [_Mark(m.begin, m.end, number) for number, chain in enumerate(chains, 1) for m in chain]

    def __repr__(self) -> str:
        return self.as_text(colour=False)

    def _repr_html_(self) -> str:
        return render("notebook.html", pieces=nest(self._text, self._marks))

    def print(self) -> None:
        """In colour, where the output is a terminal and NO_COLOR is not set."""
        print(self.as_text(colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR")))

    def as_text(self, colour: bool) -> str:
        def paint(words: str, mark: _Mark) -> str:
            return f"\x1b[{_ANSI_COLOURS[(mark.chain - 1) % len(_ANSI_COLOURS)]}m{words}\x1b[0m" if colour else words

        parts, inside = [], []
        for piece in nest(self._text, self._marks):
            inside += piece.opens
            words = printable(piece.text)
            parts += [paint("[", mark) for mark in piece.opens if mark.begin == piece.begin]
            parts.append(paint(words, inside[-1]) if inside else words)
            parts += [paint(f"]{mark.chain}", mark) for mark in piece.closes if mark.end == piece.end]
            del inside[len(inside) - len(piece.closes) :]
        return "".join(parts)


def display(cas: Cas) -> Display:
    """The text of a CAS with its chains, ours or cTAKES'."""
    return Display(cas.sofa_string or "", (chain.mentions for chain in chains(cas)))


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", text.replace("\r\n", "\n").replace("\r", "\n"))
