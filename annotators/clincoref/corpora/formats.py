"""Reading a corpus in any format. Formats are told apart by a file's name and by how it begins."""

import logging
from collections.abc import Iterator
from pathlib import Path

from clincoref.corpora.corefud import read_corefud
from clincoref.corpora.craft import read_craft
from clincoref.corpora.jsonl import read_notes
from clincoref.corpora.notes import Note, count_flaws

log = logging.getLogger(__name__)


def read_corpus(path: Path | str) -> list[Note]:
    """The notes in a file or a folder tree. What had to be mended is logged, and kept in each note's `flaws`."""
    path = Path(path)
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    notes = [note for file in files for note in _read(file, path if path.is_dir() else path.parent)]
    for flaw, count in sorted(count_flaws(notes).items()):
        log.warning("warning: %s: %s: %d", path, flaw, count)
    return notes


def _read(file: Path, folder: Path) -> Iterator[Note]:
    name = file.relative_to(folder).with_suffix("").as_posix()
    if file.suffix in (".jsonl", ".gz"):
        yield from read_notes(file)
    elif reader := {".conllu": read_corefud, ".json": read_craft}.get(file.suffix):
        yield from reader(file, name)
