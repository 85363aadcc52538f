"""The HSQLDB scripts that cTAKES' dictionary creator writes. They have no hierarchy."""

import re
from collections.abc import Iterator
from pathlib import Path

from clincoref.errors import SetupError
from clincoref.terminology.bsv import as_concept_id
from clincoref.terminology.facts import Code, Fact, Name, SemanticType, Term
from clincoref.terminology.groups import as_tui
from clincoref.terminology.lines import parse_lines, stream

_INSERT = re.compile(r'INSERT\s+INTO\s+(?:PUBLIC\.)?"?(\w+)"?\s+VALUES\s*\((.*)', re.IGNORECASE)
_VALUE = re.compile(r"\s*(?:'((?:[^']|'')*)'|([^,')\s]+))\s*[,)]")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
_COLUMNS = {"CUI_TERMS": 5, "TUI": 2, "PREFTERM": 2}
# cTAKES stores its tokens with spaces between them: "crohn 's disease", "x - ray".
_SPLIT_TOKEN = re.compile(r"(?<=\w) (?:(-) (?=\w)|(?='s\b))")


def read_hsqldb(path: Path) -> Iterator[Fact]:
    has_terms = False
    for fact in parse_lines(path, stream(path), _statement):
        has_terms |= isinstance(fact, Term)
        yield fact
    if not has_terms:
        raise SetupError(f"{path}: has no INSERT INTO CUI_TERMS. cTAKES' newer cased dictionaries are not supported")


def _statement(line: str) -> Iterator[Fact]:
    if not (insert := _INSERT.match(line)):
        return
    table = insert[1].upper()
    values = [bare or _unescaped(quoted) for quoted, bare in _VALUE.findall(insert[2])]
    if len(values) != _COLUMNS.get(table, len(values)):
        raise ValueError(f"a row of {table} needs {_COLUMNS[table]} values")
    if table == "CUI_TERMS":
        yield Term(as_concept_id(values[0]), _SPLIT_TOKEN.sub(r"\1", values[3]))
    elif table == "TUI":
        yield SemanticType(as_concept_id(values[0]), as_tui(values[1]))
    elif table == "PREFTERM":
        yield Name(as_concept_id(values[0]), values[1])
    elif len(values) == 2:
        yield Code(as_concept_id(values[0]), f"{table}:{values[1]}")


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(
        lambda run: bytes.fromhex(run[0].replace("\\u", "")).decode("utf-16-be"), text.replace("''", "'")
    )
