"""Finding the headings that open a note's sections."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

OTHER = "other"

_LINE_START = r"(?:^|(?<=[\r\n]))[^\S\r\n]*"
_CANDIDATE = re.compile(
    rf"""
      {_LINE_START} \[start\ section\ id="(?P<code>\w+)"\]
    | {_LINE_START} (?:[*#]+\ *)? (?P<name>[A-Za-z][A-Za-z0-9/&,'()# -]{{0,58}}[A-Za-z0-9)])
      \** (?: \ {{0,3}}(?P<colon>:)(?!\d\d) | \ ?-\  | \.?[^\S\r\n]*(?=[\r\n]|\Z) )
    | (?<=[.;]) \ + (?P<inline>[A-Z][A-Z/&\ -]{{1,48}}[A-Z]) :
    """,
    re.VERBOSE,
)
_LETTERS = re.compile(r"[a-z]+")


class Heading(NamedTuple):
    begin: int
    end: int
    section: str


class HeadingFinder:
    """A listed name is a heading in any letter case; any other must be in capitals and end in a colon."""

    def __init__(self, rules: dict[str, Any]) -> None:
        self._sections = {_key(name): section for section, names in rules["sections"].items() for name in names}
        self._subheadings = {_key(name) for name in rules["subheadings"]}
        self._codes: dict[str, str] = rules["codes"]

    def find(self, text: str) -> Iterator[Heading]:
        for match in _CANDIDATE.finditer(text):
            if match["code"]:
                yield Heading(match.end() - len(match[0].lstrip()), match.end(), self._codes.get(match["code"], OTHER))
                continue
            group = "name" if match["name"] else "inline"
            name, key = match[group], _key(match[group])
            if key in self._sections:
                if match["colon"] or match["inline"] or name[0].isupper():
                    yield Heading(*match.span(group), self._sections[key])
            elif match["colon"] and name.isupper() and key not in self._subheadings and _reads_as_heading(name):
                yield Heading(*match.span(group), OTHER)


def _key(name: str) -> str:
    return " ".join(word.removesuffix("s") for word in _LETTERS.findall(name.lower().replace("(s)", "")))


def _reads_as_heading(name: str) -> bool:
    """A specimen's label, such as "COLON, BIOPSY", or an identifier belongs to the section it is in."""
    return "," not in name and len(name) > 2 and not any(map(str.isdigit, name))
