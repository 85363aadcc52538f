"""A note while it is being read. Every format's spans are mended and counted here, in the same way."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from clincoref.corpora.heads import guess_head
from clincoref.corpora.notes import CHARACTER, WORD, Flaw, GoldChain, GoldMention, Note, Span, text_order
from clincoref.errors import SetupError
from clincoref.files import read_text


class _Enclosing(GoldMention):
    """The range around a discontinuous mention."""


class Draft:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text
        self.flaws: list[Flaw] = []
        self._chains: list[GoldChain] = []

    def mention(self, pieces: Sequence[Span], head: Span | None = None) -> GoldMention | None:
        """The range that encloses the pieces, without white space at its ends. None if it cannot be a mention."""
        if not all(0 <= begin <= end <= len(self.text) for begin, end in pieces):
            self.flaws.append(Flaw.OUTSIDE)
            return None
        begin, end = min((begin for begin, _ in pieces), default=0), max((end for _, end in pieces), default=0)
        if not (first := CHARACTER.search(self.text, begin, end)):
            self.flaws.append(Flaw.EMPTY)
            return None
        begin = first.start()
        while not CHARACTER.match(self.text, end - 1):
            end -= 1
        if len(pieces) > 1:
            self.flaws.append(Flaw.DISCONTINUOUS)
        if not (head and begin <= head[0] < head[1] <= end):
            head = guess_head(self.text, begin, end)
        return (_Enclosing if len(pieces) > 1 else GoldMention)(begin, end, *head)

    def quoted_mention(self, pieces: Sequence[Span], quoted: str) -> GoldMention | None:
        """Where a file repeats a mention's words, they show whether its offsets fit this text."""
        mention = self.mention(pieces)
        if mention and quoted and _letters("".join(self.text[begin:end] for begin, end in pieces)) != _letters(quoted):
            self.flaws.append(Flaw.MISQUOTED)
        return mention

    def add_chain(self, mentions: Iterable[GoldMention | None], kind: str = "", name: str = "") -> None:
        self._chains.append(GoldChain(kind, list(filter(None, mentions)), name))

    def note(self) -> Note:
        """A span stays with its first claimant, but "left and right lobes" is never lost to "left .. lobes"."""
        claims = [(number, mention) for number, chain in enumerate(self._chains) for mention in chain.mentions]
        owners: dict[Span, tuple[int, GoldMention]] = {}
        for number, mention in sorted(claims, key=lambda claim: isinstance(claim[1], _Enclosing)):
            owners.setdefault(mention.span, (number, GoldMention(*mention)))
        chains = [chain._replace(mentions=[]) for chain in self._chains]
        for span in sorted(owners, key=text_order):
            number, mention = owners[span]
            chains[number].mentions.append(mention)
        flaws = (*self.flaws, *[Flaw.REPEATED] * (len(claims) - len(owners)))
        return Note(self.name, self.text, [chain for chain in chains if chain.mentions], flaws=flaws)


def _letters(text: str) -> str:
    return "".join(WORD.findall(text)).lower()


def numbered_lines(path: Path) -> Iterable[tuple[int, str]]:
    """Of a file of labels. str.splitlines would also cut at characters that a quoted mention may hold."""
    return enumerate(map(str.strip, re.split(r"\r\n?|\n", read_text(path))), 1)


def malformed(path: Path, line: int | None, cause: str) -> SetupError:
    return SetupError(f"{path}:{line or 1}: {cause}")


def find_text(labels: Path, *candidates: Path) -> Path:
    """The text that goes with a file of labels."""
    for candidate in candidates:
        if candidate.is_file():
            return candidate
    raise SetupError(f"{labels}: its text was not found; expected {candidates[0]}")
