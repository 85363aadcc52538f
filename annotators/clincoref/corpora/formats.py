"""Reading a corpus in any format. Formats are told apart by a file's name and by how it begins."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from clincoref.corpora.anafora import read_anafora
from clincoref.corpora.brat import read_brat
from clincoref.corpora.conll import read_conll
from clincoref.corpora.corefud import read_corefud
from clincoref.corpora.craft import read_craft
from clincoref.corpora.i2b2 import read_i2b2
from clincoref.corpora.jsonl import read_notes
from clincoref.corpora.notes import Note, count_flaws, some_of
from clincoref.corpora.xmi_reader import read_xmi
from clincoref.errors import SetupError
from clincoref.files import read_text

Read = Callable[[Path, str], Iterator[Note]]

_SAMPLE_BYTES = 16384
_SUFFIXES = re.compile(r"(\.txt)?(\.[^./]*)?$", re.IGNORECASE)
_CONLL = re.compile(rb"^#\s*begin document", re.MULTILINE)
_COREFUD = re.compile(rb"^#\s*(newdoc|global\.Entity|sent_id)\b|^1(\t[^\t\n]+){9}$", re.MULTILINE)
_FORMATS = "JSON Lines, XMI, Anafora, i2b2, CoNLL-2012, CorefUD, brat, CRAFT's JSON, or .txt"

log = logging.getLogger(__name__)


def read_corpus(path: Path | str) -> list[Note]:
    """The notes in a file or a folder tree. What had to be mended is logged, and kept in each note's `flaws`."""
    path = Path(path)
    folder = path if path.is_dir() else path.parent
    try:
        readers = {file: _reader_of(file) for file in (_files(path, set()) if path.is_dir() else [path])}
    except OSError as error:
        raise SetupError(f"{error.filename}: {error.strerror}") from None
    if path.is_dir():
        _prefer_gold_coreference(readers)
    labelled = {file: read for file, read in readers.items() if read and read is not _read_plain}
    plain = [file for file, read in readers.items() if read is _read_plain]
    notes = [
        note
        for file, read in (labelled or dict.fromkeys(plain, _read_plain)).items()
        for note in read(file, _SUFFIXES.sub("", file.relative_to(folder).as_posix(), count=1))
    ]
    if not notes:
        raise SetupError(f"{path} holds no notes in a known format: {_FORMATS}")
    names = {note.id.rpartition("/")[2] for note in notes}
    if left := [file.name for file in plain if labelled and file.stem not in names and file.stem.upper() != "LICENSE"]:
        log.warning("warning: %s: text files with no labels, left out: %s", path, some_of(left))
    for flaw, count in sorted(count_flaws(notes).items()):
        log.warning("warning: %s: %s: %d", path, flaw, count)
    return notes


def _files(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """In a fixed order, through links but never twice, and without hidden files."""
    if folder.resolve() not in seen:
        seen.add(folder.resolve())
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if not entry.name.startswith("."):
                if entry.is_dir():
                    yield from _files(Path(entry), seen)
                elif entry.is_file() or entry.is_symlink():
                    yield Path(entry)


def _reader_of(file: Path) -> Read | None:
    name = file.name.lower()
    with file.open("rb") as stream:
        # Without its zero bytes and byte order mark, UTF-16 shows the same signs as UTF-8.
        start = stream.read(_SAMPLE_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if name.endswith((".jsonl", ".ndjson", ".jsonl.gz")):
        return _read_lines
    if name.endswith(".json"):
        beside_text = file.with_suffix(".txt").is_file()
        return read_craft if beside_text else _read_lines if re.search(rb'"(text|chains)"\s*:', start) else None
    if name.endswith(".xml"):
        if re.search(rb"<(\w+:)?XMI[\s>]", start):
            return read_xmi
        return read_anafora if re.search(rb"<data[\s>]", start) or ".coreference." in name else None
    if read := {".xmi": read_xmi, ".ann": read_brat, ".chains": read_i2b2}.get(Path(name).suffix):
        return read
    if _CONLL.search(start):
        return read_conll
    if name.endswith(".conllu") or _COREFUD.search(start):
        return read_corefud
    if name.endswith("conll"):
        return read_conll
    return _read_plain if name.endswith(".txt") else None


def _prefer_gold_coreference(readers: dict[Path, Read | None]) -> None:
    """Anafora keeps a file for each layer and annotator of a note. Pass over those that a better one replaces."""
    files = [file for file, read in readers.items() if read is read_anafora]
    layer = [file for file in files if re.search(r"\.(coref|thyme2)", file.name, re.IGNORECASE)]
    layer = layer or [file for file in files if re.search(rb"<type>\s*(markable|identical)", file.read_bytes(), re.I)]
    ranks = {file: (".gold." in file.name, ".completed." in file.name) for file in layer}
    best = {_anafora_note(file): ranks[file] for file in sorted(layer, key=ranks.__getitem__)}
    for file in files:
        if file not in ranks or ranks[file] < best[_anafora_note(file)]:
            readers[file] = None


def _anafora_note(file: Path) -> Path:
    return file.parent / file.name.rsplit(".", 4)[0]


def _read_lines(path: Path, _name: str) -> Iterator[Note]:
    return read_notes(path)


def _read_plain(path: Path, name: str) -> Iterator[Note]:
    yield Note(name, read_text(path), None)
