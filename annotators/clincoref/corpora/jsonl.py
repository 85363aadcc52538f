"""Notes in JSON Lines, labelled or raw: one object a line, with `id`, `text` and perhaps `chains`."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from clincoref.errors import ClincorefError, SetupError
from clincoref.files import decode


class GoldMention(NamedTuple):
    """Offsets in code points."""

    begin: int
    end: int
    head_begin: int
    head_end: int


class GoldChain(NamedTuple):
    kind: str
    mentions: list[GoldMention]


class Note(NamedTuple):
    id: str
    text: str
    chains: list[GoldChain] | None
    """None where the note is not labelled."""


def read_notes(path: Path) -> Iterator[Note]:
    try:
        data = path.read_bytes()
        lines = decode(gzip.decompress(data) if path.suffix.lower() == ".gz" else data).split("\n")
    except (OSError, EOFError, ClincorefError) as error:
        raise SetupError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield _note(json.loads(line), f"{path.name}:{number}")
            except (KeyError, TypeError, ValueError, AttributeError):
                raise SetupError(
                    f"{path}:{number}: expected a JSON object with `text` and, if labelled, `chains` whose "
                    "`mentions` are [begin, end, head begin, head end] inside the text"
                ) from None


def _note(row: dict[str, Any], place: str) -> Note:
    text = row["text"]
    if not isinstance(text, str):
        raise TypeError
    chains = None
    if "chains" in row:
        chains = [GoldChain(c.get("kind", ""), [GoldMention(*m) for m in c["mentions"]]) for c in row["chains"]]
        for mention in (mention for chain in chains for mention in chain.mentions):
            if not 0 <= mention.begin <= mention.head_begin < mention.head_end <= mention.end <= len(text):
                raise ValueError
    return Note(str(row.get("id", place)), text, chains)
