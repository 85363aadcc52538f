"""brat standoff: `X.ann` beside `X.txt`. Links of identity are joined into chains, and other spans are singletons."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from clincoref.corpora.draft import Draft, find_text, malformed, numbered_lines
from clincoref.corpora.notes import Flaw, Note, Span
from clincoref.files import read_text

_IDENTITY = re.compile(r"co[-_]?ref.*|ident(ical|ity)?|anaphor(a|ic)|same([-_]?as)?|equiv|alias", re.IGNORECASE)
_SPAN = re.compile(r"(T\S*)\s+(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s(.*))?")


class _Bound(NamedTuple):
    kind: str
    pieces: list[Span]
    quoted: str


def read_brat(path: Path, name: str) -> Iterator[Note]:
    draft = Draft(name, read_text(find_text(path, path.with_suffix(".txt"))))
    bounds: dict[str, _Bound] = {}
    triggers: dict[str, str] = {}
    links = []
    for number, line in numbered_lines(path):
        fields = line.split()
        if span := _SPAN.fullmatch(line):
            pieces = [(int(begin), int(end)) for begin, end in map(str.split, span[3].split(";"))]
            bounds[span[1]] = _Bound(span[2].lower(), pieces, span[4] or "")
        elif line.startswith("E") and len(fields) > 1:
            triggers[fields[0]] = fields[1].rpartition(":")[2]
        elif line.startswith(("R", "*")) and len(fields) > 2:
            if _IDENTITY.fullmatch(fields[1]):
                links.append([argument.rpartition(":")[2] for argument in fields[2:]])
        elif line and not line.startswith(("A", "M", "N", "#")):
            raise malformed(path, number, "expected a line of brat standoff, such as T1<tab>TYPE 5 9<tab>WORDS")
    groups = [[triggers.get(member, member) for member in link] for link in links]
    draft.flaws += [Flaw.DANGLING for group in groups for member in group if member not in bounds]
    for chain in sorted(_join(bounds, groups), key=lambda chain: len(chain) == 1):
        mentions = [draft.quoted_mention(bound.pieces, bound.quoted) for bound in chain]
        draft.add_chain(mentions, min(chain, key=lambda bound: bound.pieces).kind)
    yield draft.note()


def _join(bounds: dict[str, _Bound], groups: list[list[str]]) -> list[list[_Bound]]:
    """The transitive closure. A dangling id still joins the mentions that are linked through it."""
    leaders: dict[str, str] = {}

    def leader(member: str) -> str:
        while member in leaders:
            member = leaders[member]
        return member

    for first, *others in groups:
        for other in others:
            if leader(other) != leader(first):
                leaders[leader(other)] = leader(first)
    chains = defaultdict(list)
    for member, bound in bounds.items():
        chains[leader(member)].append(bound)
    return list(chains.values())
