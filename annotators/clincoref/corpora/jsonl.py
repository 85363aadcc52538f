"""Notes in JSON Lines, labelled or raw: one object a line, with `id`, `text` and perhaps `chains`."""

import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from clincoref.corpora.draft import Draft, malformed
from clincoref.corpora.notes import GoldChain, GoldMention, Note
from clincoref.errors import ClincorefError, SetupError
from clincoref.files import decode

__all__ = ["GoldChain", "GoldMention", "Note", "read_notes", "write_notes"]

_DETAILS = ("type", "patient", "date")
# JSON can spell half of a character, which no file can then hold.
_SURROGATE = re.compile("[\ud800-\udfff]")
_EXPECTED = (
    "expected a JSON object with `text` and, if labelled, `chains` whose `mentions` are [begin, end] or "
    "[begin, end, head begin, head end] inside the text"
)


def read_notes(path: Path) -> Iterator[Note]:
    try:
        data = path.read_bytes()
        lines = decode(gzip.decompress(data) if path.suffix.lower() == ".gz" else data).split("\n")
    except (OSError, EOFError, zlib.error, ClincorefError) as error:
        raise SetupError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield _note(json.loads(line), f"{path.name}:{number}")
            except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
                raise malformed(path, number, _EXPECTED) from None


def write_notes(notes: Iterable[Note]) -> Iterator[str]:
    for note in notes:
        row: dict[str, Any] = {"id": note.id, **{name: value for name in _DETAILS if (value := getattr(note, name))}}
        row["text"] = note.text
        if note.chains is not None:
            row["chains"] = [
                {**({"name": chain.name} if chain.name else {}), "kind": chain.kind, "mentions": chain.mentions}
                for chain in note.chains
            ]
        yield json.dumps(row, ensure_ascii=False)


def _note(row: dict[str, Any], place: str) -> Note:
    draft = Draft(_field(row, "id") or place, _SURROGATE.sub(" ", row["text"]))
    chains = row.get("chains")
    for chain in () if chains is None else chains:
        mentions = [_mention(draft, offsets) for offsets in chain["mentions"]]
        draft.add_chain(mentions, _field(chain, "kind"), _field(chain, "name"))
    note = Note(draft.name, draft.text, None) if chains is None else draft.note()
    return note._replace(type=_field(row, "type"), patient=_field(row, "patient"), date=_field(row, "date"))


def _field(row: dict[str, Any], name: str) -> str:
    return "" if row.get(name) is None else _SURROGATE.sub(" ", str(row[name]))


def _mention(draft: Draft, offsets: list[int]) -> GoldMention | None:
    begin, end, *head = offsets
    head_begin, head_end = head or offsets
    if {*map(type, offsets)} != {int} or not 0 <= begin <= head_begin < head_end <= end <= len(draft.text):
        raise ValueError
    return draft.mention([(begin, end)], (head_begin, head_end) if head else None)
