"""Ontologies in the OBO flat file format."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from clincoref.errors import SetupError
from clincoref.files import read_text
from clincoref.terminology.facts import Code, Fact, IsA, Name, SemanticType, Term
from clincoref.terminology.lines import parse_lines

_TAG = re.compile(r"(\[\w+\])|([\w-]+):\s*(.*)")
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*([A-Z]*)')
_CUI = re.compile(r"UMLS(?:_CUI)?:(C\d{7})\b")
_TRAILER = re.compile(r"\s+(?:!.*|\{.*\}(?:\s+!.*)?)$")
_ESCAPE = re.compile(r"\\(.)")


@dataclass
class Node:
    """A concept as one ontology has it, under that ontology's ids."""

    code: str = ""
    name: str = ""
    synonyms: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    cuis: list[str] = field(default_factory=list)
    tui: str = ""
    same_as: str = ""
    """Its code in another ontology."""

    @property
    def cui(self) -> str:
        """Of several cross-references, nothing says which is the exact one, so then there is none."""
        return self.cuis[0] if len(set(self.cuis)) == 1 else ""


def read_obo(path: Path, branch_types: Mapping[str, str]) -> Iterator[Fact]:
    """Names, exact synonyms and is_a. OBO has no semantic types: `branch_types` gives one to all under an id."""
    nodes = parse_obo(path, read_text(path))
    assign_types(nodes, branch_types)
    ids = {node.code: node.cui or node.code for node in nodes}
    for node in nodes:
        concept = ids[node.code]
        yield Name(concept, node.name)
        yield from (Term(concept, text) for text in (node.name, *node.synonyms))
        yield from (IsA(concept, ids.get(parent, parent)) for parent in node.parents)
        if node.cui:
            yield Code(concept, node.code)
        if node.tui:
            yield SemanticType(concept, node.tui)


def parse_obo(path: Path, text: str) -> list[Node]:
    """The terms that have a name and are not obsolete."""
    nodes: list[Node] = []
    node = Node()
    for tag, value in parse_lines(path, text.splitlines(), _tag_and_value):
        if tag.startswith("["):
            node = Node()
            if tag == "[Term]":
                nodes.append(node)
        elif tag == "id":
            node.code = _scoped(value, path)
        elif tag == "name":
            node.name = value
        elif tag == "exact_synonym":
            node.synonyms.append(value)
        elif tag == "is_a":
            node.parents.append(_scoped(value, path))
        elif tag == "xref" and (cui := _CUI.match(value)):
            node.cuis.append(cui[1])
        elif (tag, value) == ("is_obsolete", "true") and nodes and nodes[-1] is node:
            nodes.pop()
    if not nodes:
        raise SetupError(f"{path}: not an OBO file: it has no [Term]")
    return [node for node in nodes if node.code and node.name]


def assign_types(nodes: Iterable[Node], branch_types: Mapping[str, str]) -> None:
    """Give each branch its type. Where branches overlap, the one named later stands."""
    by_code = {node.code: node for node in nodes}
    children: dict[str, list[str]] = {}
    for node in by_code.values():
        for parent in node.parents:
            children.setdefault(parent, []).append(node.code)
    for root, tui in branch_types.items():
        pending, seen = [root], set()
        while pending:
            if (code := pending.pop()) in by_code and code not in seen:
                seen.add(code)
                by_code[code].tui = tui
                pending += children.get(code, ())


def _scoped(code: str, path: Path) -> str:
    return code if ":" in code else f"{path.stem}:{code}"


def _tag_and_value(line: str) -> Iterator[tuple[str, str]]:
    if line.startswith("!"):
        return
    if not (found := _TAG.match(line)):
        raise ValueError("expected `tag: value` or a stanza such as [Term]")
    tag, value = found[1] or found[2], found[3] or ""
    if tag not in ("synonym", "exact_synonym"):
        yield tag, _ESCAPE.sub(r"\1", _TRAILER.sub("", value))
    elif not (synonym := _SYNONYM.match(value)):
        raise ValueError("a synonym must be in double quotes")
    elif tag == "exact_synonym" or synonym[2] == "EXACT":
        yield "exact_synonym", _ESCAPE.sub(r"\1", synonym[1])
