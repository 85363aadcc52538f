"""A UMLS release in Rich Release Format, streamed."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from clincoref.errors import SetupError, unknown
from clincoref.terminology.facts import Code, Fact, IsA, Name, SemanticType, Term
from clincoref.terminology.groups import as_tui
from clincoref.terminology.lines import parse_lines, stream

_CUI = re.compile(r"C\w{7,}")
# SNOMED CT's "Pain (finding)" and ICD's "Pain, NOS" are written "pain" in a note.
_QUALIFIER = re.compile(r" \((?:disorder|finding|procedure|body structure|substance|product)\)$|,? NOS$")


def read_umls(folder: Path, vocabularies: Collection[str] = (), tuis: Collection[str] = ()) -> Iterator[Fact]:
    """English terms that are not suppressed, with their types and IsA links. An empty filter admits all.

    A concept outside `tuis` keeps its name and links but no terms, so that ancestry can pass through it.
    """
    names, types, relations = (_table(folder, name) for name in ("MRCONSO", "MRSTY", "MRREL"))
    if names is None or types is None:
        raise SetupError(f"{folder}: expected a UMLS release, with MRCONSO.RRF and MRSTY.RRF in it or in its META")
    admitted: set[str] = set()
    seen_vocabularies: set[str] = set()
    latest = ""

    def semantic_type(line: str) -> Iterator[Fact]:
        cui, tui, *_ = _fields(line, 6)
        if as_tui(tui) in tuis:
            admitted.add(cui)
        yield SemanticType(cui, as_tui(tui))

    def atom(line: str) -> Iterator[Fact]:
        nonlocal latest
        cui, language, status, _, form, _, preferred, *_, source, _, code, text, _, suppress, _ = _fields(line, 18)
        if language != "ENG":
            return
        seen_vocabularies.add(source)
        if (status, form, preferred) == ("P", "PF", "Y"):
            yield Name(cui, text)
        if suppress == "N" and (not vocabularies or source in vocabularies) and (not tuis or cui in admitted):
            yield Term(cui, _QUALIFIER.sub("", text))
            # A release lists a concept's atoms together, its best first.
            if cui != latest:
                latest = cui
                yield Code(cui, f"{source}:{code}")

    def relation(line: str) -> Iterator[Fact]:
        first, _, _, kind, second, _, _, label, _, _, source, _, _, _, suppress, _ = _fields(line, 16)
        if suppress == "N" and (not vocabularies or source in vocabularies):
            # The columns say what the second concept is to the first. Other labels mean "part of" and the like.
            if label == "inverse_isa" or (kind, label) == ("PAR", ""):
                yield IsA(first, second)
            elif label == "isa" or (kind, label) == ("CHD", ""):
                yield IsA(second, first)

    yield from parse_lines(types, stream(types), semantic_type)
    yield from parse_lines(names, stream(names), atom)
    if absent := sorted(set(vocabularies) - seen_vocabularies):
        raise SetupError(f"{names}: {unknown('vocabulary', absent[0], seen_vocabularies)}")
    if relations:
        yield from parse_lines(relations, stream(relations), relation)


def _table(folder: Path, name: str) -> Path | None:
    return next((path for place in (folder, folder / "META") if (path := place / f"{name}.RRF").is_file()), None)


def _fields(line: str, count: int) -> list[str]:
    fields = line.split("|")
    if len(fields) != count + 1 or fields.pop() or not _CUI.fullmatch(fields[0]):
        raise ValueError(f"expected {count} fields, each ended by |, and a CUI first")
    return fields
