"""cTAKES' bar-separated dictionaries, in and out."""

import re
from collections.abc import Iterator
from pathlib import Path

from clincoref.errors import SetupError
from clincoref.files import read_text, write_atomically
from clincoref.terminology.dictionary import Dictionary
from clincoref.terminology.facts import Fact, Name, SemanticType, Term
from clincoref.terminology.groups import as_tui
from clincoref.terminology.lines import parse_lines

_CUI = re.compile(r"[Cc]?([0-9]{1,7})")
_OTHER_ID = re.compile(r"[\w.-]+:[^\s,;]+")
_TUI = re.compile(r"[Tt]?[0-9]{1,3}")
_COMMENTS = ("//", "#")
_LAYOUT = "expected CUI|text, CUI|TUI|text or CUI|TUI|text|preferred term"
_LAST_NUMBER = 9_999_999


def read_bsv(path: Path) -> Iterator[Fact]:
    """Beyond cTAKES' format, an id may be `SCHEME:code`, and a row may name its columns."""
    rows = list(parse_lines(path, re.split(r"\r\n?|\n", read_text(path)), _row))
    # `CUI|T12` is a vertebra in a list of terms, and a type only where every row is like it.
    if all(not tuis and _TUI.fullmatch(text) for _, tuis, text, _ in rows):
        rows = [(concept, [as_tui(text)], "", name) for concept, _, text, name in rows]
    for concept, tuis, text, name in rows:
        yield from (SemanticType(concept, tui) for tui in tuis)
        if text:
            yield Term(concept, text)
        if name:
            yield Name(concept, name)


def as_concept_id(text: str) -> str:
    """`C0000005` for `C5` or `5`; `SCHEME:code` as it is."""
    if found := _CUI.fullmatch(text):
        return f"C{found[1]:0>7}"
    if not _OTHER_ID.fullmatch(text):
        raise ValueError(f"'{text[:40]}' is neither a CUI of up to seven digits nor SCHEME:code")
    return text


def write_bsv(dictionary: Dictionary, path: Path) -> int:
    """Write a row for each term and type, and count them.

    cTAKES takes only numbers, so concepts without a CUI count down from C9999999. Comments list what each stands for.
    """
    terms = sorted(dictionary.terms(), key=lambda term: (term[1].id, term[0]))
    cuis = {concept.cui for _, concept in terms}
    free = (cui for number in range(_LAST_NUMBER, 0, -1) if (cui := f"C{number:07}") not in cuis)
    local = dict(zip(sorted({concept.id for _, concept in terms if not concept.cui}), free, strict=False))
    header = [f"// {dictionary.release}", *(f"// {number} is not a CUI: {code}" for code, number in local.items())]
    rows = [
        "|".join((concept.cui or local[concept.id], tui, text, concept.name.replace("|", " ")))
        for text, concept in terms
        for tui in concept.tuis
        if "|" not in text
    ]
    try:
        write_atomically(path, "\n".join([*header, *rows, ""]).encode())
    except OSError as error:
        raise SetupError(f"{path}: cannot be written: {error.strerror}") from None
    return len(rows)


def _row(line: str) -> Iterator[tuple[str, list[str], str, str]]:
    fields = [field.strip() for field in line.split("|")]
    while len(fields) > 1 and not fields[-1]:
        fields.pop()
    fields = [re.sub(r'^"(.*)"$', r"\1", field) for field in fields]
    if fields[0].startswith(_COMMENTS) or fields[0].upper() == "CUI" or not any(fields):
        return
    if not 2 <= len(fields) <= 4:
        raise ValueError(_LAYOUT)
    if line.count("|") == 1 or (len(fields) == 2 and not _TUI.fullmatch(fields[1])):
        fields.insert(1, "")
    concept, tuis, text, name = [*fields, "", ""][:4]
    yield as_concept_id(concept), [as_tui(tui) for tui in tuis.split(",") if tui], text, name
