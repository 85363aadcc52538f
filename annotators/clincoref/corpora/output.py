"""Writing a corpus in any format."""

import gzip
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PureWindowsPath

from clincoref.cas.typesystem import typesystem_xml
from clincoref.corpora import dkpro, xmi_writer
from clincoref.corpora.conll import write_conll
from clincoref.corpora.corefud_writer import write_corefud
from clincoref.corpora.jsonl import write_notes
from clincoref.corpora.notes import Note, check_ids_differ, some_of
from clincoref.engine.folders import TYPESYSTEM_NAME
from clincoref.errors import SetupError, unknown
from clincoref.files import write_atomically

_ONE_FILE: dict[str, Callable[[Iterable[Note]], Iterator[str]]] = {
    "jsonl": write_notes,
    "conll": write_conll,
    "corefud": write_corefud,
}
_XMI = {
    "ctakes": xmi_writer.add_ctakes_chains,
    "inception": xmi_writer.add_dkpro_chains,
    "markables": xmi_writer.add_markables,
}
_TEXT = "text"
# Any other file may be a corpus' text, or labels that lie beside the input.
_REPLACEABLE = (".jsonl", ".gz", ".conll", ".conllu", ".xmi")


def write_corpus(notes: Sequence[Note], output: Path, to: str, source: Path | None = None) -> None:
    """Write one file, or a folder with a file for each note. `source` is the input, which is never touched."""
    if to not in (formats := [*_ONE_FILE, *_XMI, _TEXT]):
        raise SetupError(unknown("format", to, formats))
    check_ids_differ(notes, str(source or "the corpus"))
    contents: Iterable[bytes]
    if to in _ONE_FILE:
        targets, data = [output], "".join(f"{line}\n" for line in _ONE_FILE[to](notes)).encode()
        contents = [gzip.compress(data, mtime=0) if output.suffix == ".gz" and to == "jsonl" else data]
    elif to == _TEXT:
        targets, contents = _targets(notes, output, ".txt"), [note.text.encode() for note in notes]
    else:
        typesystem = dkpro.typesystem_of(dkpro.CHAIN) if to == "inception" else typesystem_xml()
        targets = [*_targets(notes, output, ".xmi"), output / TYPESYSTEM_NAME]
        contents = [*(xmi_writer.to_xmi(note, typesystem, _XMI[to]) for note in notes), typesystem]
    files = dict(zip(targets, contents, strict=True))
    try:
        if source:
            _protect(source, output, files)
        for target, data in files.items():
            write_atomically(target, data)
    except OSError as error:
        raise SetupError(f"cannot write to {output}: {error.strerror}") from None


def _targets(notes: Sequence[Note], folder: Path, suffix: str) -> list[Path]:
    inside = folder.resolve()
    # A link in the folder could lead out of it too.
    if unsafe := [
        note.id
        for note in notes
        if not (_is_plain_path(note.id) and (inside / f"{note.id}{suffix}").resolve().is_relative_to(inside))
    ]:
        raise SetupError(f"these note ids cannot be names of files below {folder}: {some_of(unsafe)}")
    spellings = Counter(note.id.lower() for note in notes)
    if alike := [note.id for note in notes if spellings[note.id.lower()] > 1]:
        raise SetupError(f"these note ids differ only in letter case, which many disks ignore: {some_of(alike)}")
    return [folder / f"{note.id}{suffix}" for note in notes]


def _is_plain_path(name: str) -> bool:
    """Relative on any system, and with no hidden part, which also rules out `..`."""
    plain = all(part and not part.startswith(".") for part in name.split("/"))
    return plain and name.isprintable() and "\\" not in name and not PureWindowsPath(name).drive


def _protect(source: Path, output: Path, files: dict[Path, bytes]) -> None:
    original = source.resolve()
    if source.is_file() and output.resolve() == original.parent:
        raise SetupError(f"the output folder {output} is the input's own folder; choose another")
    linked = {path.resolve() for path in source.rglob("*") if path.is_symlink()}
    for target, data in files.items():
        resolved = target.resolve()
        if not {original, *linked}.isdisjoint([resolved, *resolved.parents]):
            raise SetupError(f"{target} would be written over or into the input {source}; choose another output")
        replaceable = target.suffix.lower() in _REPLACEABLE or target.name == TYPESYSTEM_NAME
        if not replaceable and target.exists() and target.read_bytes() != data:
            raise SetupError(f"{target} exists and may belong to a corpus; remove it, or choose another output")
