"""CorefUD: CoNLL-U with mentions in the `Entity` attribute."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from clincoref.corpora.brackets import Bracketed, Brackets
from clincoref.corpora.draft import Draft, malformed, numbered_lines
from clincoref.corpora.notes import Note, Span

FIELDS = "eid-etype-head-other"
SPACES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}

_UNESCAPED = {escape: space for space, escape in SPACES.items()}
_COMMENT = re.compile(r"#\s*(newdoc|newpar|global\.Entity)(?:\s+id)?\s*(?:=(.*))?")
_NUMBER = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")
_PART = re.compile(r"(.*)\[(\d+)/\d+\]")


class _Word(NamedTuple):
    span: Span | None
    """An empty node has none."""
    number: tuple[int, str]
    """Its sentence, and its number in that."""
    governor: tuple[int, str]


def read_corefud(path: Path, name: str) -> Iterator[Note]:
    untitled = _Document(path, name, FIELDS.split("-"))
    documents = [untitled]
    for number, line in numbered_lines(path):
        document = documents[-1]
        if not line:
            document.end_sentence()
        elif not line.startswith("#"):
            document.read_row(line.split("\t"), number)
        elif comment := _COMMENT.fullmatch(line):
            value = (comment[2] or "").strip()
            if comment[1] == "newdoc":
                if document is untitled and not document.words:
                    documents.clear()
                unnamed = f"{name}-{len(documents) + 1}" if documents else name
                documents.append(_Document(path, value or unnamed, document.fields))
            elif comment[1] == "newpar":
                document.usual_gap = "\n\n"
            else:
                document.fields = value.split("-")
    return (document.note() for document in documents)


class _Document:
    def __init__(self, path: Path, name: str, fields: list[str]) -> None:
        self.name, self.fields = name, fields
        self.words: list[_Word] = []
        self.usual_gap = ""
        """What goes before the next token, unless the file says otherwise."""
        self._stated_gap: str | None = None
        self._brackets = Brackets(path)
        self._text: list[str] = []
        self._length = self._sentence = 0
        self._token: Span = (0, 0)
        self._token_rest = ""
        self._token_last_word = 0

    def end_sentence(self) -> None:
        self._sentence += 1
        self._token_last_word = 0
        self.usual_gap = max(self.usual_gap, "\n", key=lambda gap: gap.count("\n"))

    def read_row(self, cells: list[str], line: int) -> None:
        if len(cells) != 10 or not (number := _NUMBER.fullmatch(cells[0])):
            raise malformed(self._brackets.path, line, "expected a word's number and nine more columns, parted by tabs")
        misc = dict(item.partition("=")[::2] for item in cells[9].split("|"))
        if number[2] != "." and int(number[1]) > self._token_last_word:
            self._add_token(cells[1], misc)
            self._token_last_word = int(number[3] or 0)
        if number[2] != "-":
            self._brackets.label_field = next((n for n, f in enumerate(self.fields) if f in ("eid", "GRP")), 0)
            self._brackets.read(misc.get("Entity", ""), len(self.words), line)
            span = None if number[2] else self._place_in_token(cells[1])
            self.words.append(_Word(span, (self._sentence, cells[0]), (self._sentence, cells[6])))

    def _add_token(self, form: str, misc: dict[str, str]) -> None:
        usual = self.usual_gap if self._text else ""
        gap = (usual if self._stated_gap is None else self._stated_gap) + _spaces(misc.get("SpacesBefore", ""))
        self._text.append(gap + form)
        self._length += len(gap + form)
        self._token, self._token_rest = (self._length - len(form), self._length), form
        self.usual_gap = " "
        self._stated_gap = "" if misc.get("SpaceAfter") == "No" else None
        if "SpacesAfter" in misc:
            self._stated_gap = _spaces(misc["SpacesAfter"])

    def _place_in_token(self, form: str) -> Span:
        """A word that its token does not spell out, as with French "du", takes all of the token."""
        if not self._token_rest.startswith(form):
            return self._token
        begin = self._token[1] - len(self._token_rest)
        self._token_rest = self._token_rest[len(form) :]
        return begin, begin + len(form)

    def note(self) -> Note:
        entities: dict[str, list[list[Bracketed]]] = defaultdict(list)
        begun: dict[str, list[Bracketed]] = {}
        for bracketed in self._brackets.finish():
            part = _PART.fullmatch(bracketed.label)
            entity = part[1] if part else bracketed.label
            if part and part[2] != "1" and entity in begun:
                begun[entity].append(bracketed)
            else:
                entities[entity].append([bracketed])
                if part:
                    begun[entity] = entities[entity][-1]
        draft = Draft(self.name, "".join(self._text) + (self._stated_gap or ""))
        for mentions in entities.values():
            found = [draft.mention(self._pieces(parts), self._head(parts)) for parts in mentions]
            draft.add_chain(found, self._field(mentions[0][0], "etype") or self._field(mentions[0][0], "entity"))
        return draft.note()

    def _field(self, bracketed: Bracketed, name: str) -> str:
        return dict(zip(self.fields, bracketed.fields, strict=False)).get(name, "")

    def _pieces(self, parts: list[Bracketed]) -> list[Span]:
        spans = ([span for index in part.words if (span := self.words[index].span)] for part in parts)
        return [(covered[0][0], covered[-1][1]) for covered in spans if covered]

    def _head(self, parts: list[Bracketed]) -> Span | None:
        """The word that the file names, or else the first whose governor is outside the mention."""
        words = [self.words[index] for part in parts for index in part.words]
        if named := {str(place): word for place, word in enumerate(words, 1)}.get(self._field(parts[0], "head")):
            return named.span
        inside = {word.number for word in words}
        tops = (word.span for word in words if word.governor[1] != "_" and word.governor not in inside)
        return next(tops, None)


def _spaces(escaped: str) -> str:
    return re.sub(r"\\u00A0|\\.", lambda escape: _UNESCAPED.get(escape[0], " "), escaped)
