"""What a source says about concepts. An id is a CUI, or `scheme:code` for a concept that has none."""

from typing import NamedTuple


class Term(NamedTuple):
    id: str
    text: str


class Name(NamedTuple):
    """The preferred term."""

    id: str
    text: str


class Code(NamedTuple):
    """The `scheme:code` that a concept with a CUI has in its source."""

    id: str
    code: str


class SemanticType(NamedTuple):
    id: str
    tui: str


class IsA(NamedTuple):
    id: str
    parent: str


Fact = Term | Name | Code | SemanticType | IsA
