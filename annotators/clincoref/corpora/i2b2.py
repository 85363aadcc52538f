"""i2b2/VA 2011: `docs/X.txt`, `chains/X.txt.chains` and `concepts/X.txt.con`, or all three in one folder."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from clincoref.corpora.draft import Draft, find_text, malformed, numbered_lines
from clincoref.corpora.notes import Flaw, GoldMention, Note, Span
from clincoref.files import read_text

# The quoted words may hold quotes and bars, so it is the offsets that end a mention.
_MENTION = re.compile(r'c="(.*?)"\s+(\d{1,9}):(\d{1,9})\s+(\d{1,9}):(\d{1,9})\s*\|\|\s*')
_TYPE = re.compile(r't="(?:coref )?([^"]*)"')


class _Concept(NamedTuple):
    quoted: str
    place: tuple[int, ...]
    """The line and token of its first word, then of its last."""


def read_i2b2(path: Path, name: str) -> Iterator[Note]:
    record, parent = path.stem, path.absolute().parent.parent
    text_names = (record, f"{record}.txt")
    texts = (folder / text for folder in (parent / "docs", path.parent) for text in text_names)
    draft = Draft(re.sub(r"(^|/)chains/(?=[^/]*$)", r"\1", name), read_text(find_text(path, *texts)))
    tokens = _tokens(draft.text)
    chained: set[tuple[int, ...]] = set()
    for concepts, kind in _rows(path):
        draft.flaws += [Flaw.SHORT_CHAIN] * (len(concepts) < 2)
        draft.add_chain([_mention(draft, tokens, concept) for concept in concepts], kind)
        chained.update(concept.place for concept in concepts)
    listed = next(filter(Path.is_file, (parent / f"concepts/{record}.con", path.with_suffix(".con"))), None)
    for concepts, kind in _rows(listed) if listed else ():
        draft.add_chain([_mention(draft, tokens, c) for c in concepts if c.place not in chained], kind)
    yield draft.note()


def _tokens(text: str) -> dict[tuple[int, ...], Span]:
    """By line, from 1, and place in the line, from 0."""
    lines = enumerate(re.finditer(r"^.*", text, re.MULTILINE), 1)
    word = re.compile(r"\S+")
    return {(n, k): token.span() for n, line in lines for k, token in enumerate(word.finditer(text, *line.span()))}


def _rows(path: Path) -> Iterator[tuple[list[_Concept], str]]:
    for number, line in numbered_lines(path):
        if line:
            concepts, position = [], 0
            while match := _MENTION.match(line, position):
                concepts.append(_Concept(match[1], tuple(map(int, match.groups()[1:]))))
                position = match.end()
            if not (concepts and (kind := _TYPE.fullmatch(line, position))):
                raise malformed(path, number, 'expected mentions such as c="WORDS" 1:0 1:2|| and then t="TYPE"')
            yield concepts, kind[1]


def _mention(draft: Draft, tokens: dict[tuple[int, ...], Span], concept: _Concept) -> GoldMention | None:
    first, last = tokens.get(concept.place[:2]), tokens.get(concept.place[2:])
    if not (first and last):
        draft.flaws.append(Flaw.OUTSIDE)
        return None
    return draft.quoted_mention([(first[0], last[1])], concept.quoted)
