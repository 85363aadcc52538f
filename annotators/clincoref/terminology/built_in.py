"""Merging the open vocabularies and the lexicon into the built-in dictionary, in which a term has one meaning."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from clincoref.errors import SetupError
from clincoref.files import read_rules
from clincoref.terminology.dictionary import FOLDER
from clincoref.terminology.facts import Code, Fact, IsA, Name, SemanticType, Term
from clincoref.terminology.groups import SemanticGroups
from clincoref.terminology.lexicon import SCHEME, read_lexicon
from clincoref.terminology.obo import Node
from clincoref.terminology.open_sources import read_open_sources
from clincoref.terminology.words import key_of

RECIPE = FOLDER / "built-in.toml"
LEXICON = FOLDER / "lexicon"

# Inverted headings, chemical formulas and long descriptions are not what notes say.
_PLAIN_TERM = re.compile(r"[^\W\d_][\w']*(?:[ -][\w']+){0,4}")
# An ontology's abbreviations mostly name rare syndromes, and mean something else in a note.
_ABBREVIATION = re.compile(r"\S{1,2}|\S+[A-Z\d]\S*|[A-Z]{2,}[ -]\w{1,2}")
# Shorter ones are mostly acronyms in lower case, or everyday words.
_SHORTEST_SYNONYM = 6


def read_built_in(wheels: Path) -> tuple[Iterator[Fact], str]:
    """The facts and the release."""
    recipe = read_rules(RECIPE)
    lexicon = [node for path in sorted(LEXICON.glob("*.txt")) for node in read_lexicon(path)]
    not_terms = [term.strip() for term in re.split(r"[,\n]", recipe["not_terms"])]
    return merge(read_open_sources(wheels, recipe), lexicon, not_terms), recipe["release"]


def merge(sources: Iterable[Node], lexicon: Iterable[Node], not_terms: Iterable[str]) -> Iterator[Fact]:
    merger = _Merger(not_terms)
    merger.add_sources(list(sources))
    merger.add_lexicon(list(lexicon))
    return merger.facts()


class _Merger:
    """A term belongs to the lexicon's concept, else to the first that it names, else to the first that lists it."""

    def __init__(self, not_terms: Iterable[str]) -> None:
        self._groups = SemanticGroups()
        self._not_terms = set(map(key_of, not_terms))
        self._nodes: dict[str, Node] = {}
        self._merged_into: dict[str, str] = {}
        self._named: dict[tuple[str, str], str] = {}
        self._owners: dict[str, str] = {}
        self._spellings: dict[str, set[str]] = {}

    def add_sources(self, nodes: list[Node]) -> None:
        by_cui: dict[str, str] = {}
        for node in nodes:
            self._nodes[node.code] = node
            self._join(self._named.setdefault((key_of(node.name), self._family(node)), node.code), node.code)
            if node.cui:
                self._join(by_cui.setdefault(node.cui, node.code), node.code)
        names = [(node.name, node.code) for node in nodes]
        synonyms = [(text, node.code) for node in nodes for text in node.synonyms if len(text) >= _SHORTEST_SYNONYM]
        for text, code in names + synonyms:
            key = key_of(text)
            if _PLAIN_TERM.fullmatch(text) and not _ABBREVIATION.fullmatch(text) and key not in self._not_terms:
                self._owners.setdefault(key, code)
                self._spellings.setdefault(key, set()).add(text)

    def add_lexicon(self, entries: list[Node]) -> None:
        """An entry takes over the sources' concepts that its terms name."""
        listed: dict[str, str] = {}
        for entry in entries:
            self._nodes[entry.code] = entry
            for text in (entry.name, *entry.synonyms):
                if listed.setdefault(key := key_of(text), entry.code) != entry.code:
                    raise SetupError(f"the lexicon has '{text}' under both {listed[key]} and {entry.code}")
                self._spellings.setdefault(key, set()).add(text)
        taken = {entry.code for entry in entries}
        names = [(key_of(entry.name), entry.code) for entry in entries]
        for key, code in [*names, *listed.items()]:
            named = self._named.get((key, self._family(self._nodes[code])))
            if named and self._find(named) not in taken:
                self._join(code, named)
        self._owners |= listed
        for entry in entries:
            entry.parents = [self._owner_of(parent) for parent in entry.parents]

    def facts(self) -> Iterator[Fact]:
        merged: dict[str, list[Node]] = {}
        for code, node in self._nodes.items():
            merged.setdefault(self._find(code), []).append(node)
        ids: dict[str, str] = {}
        for code, nodes in merged.items():
            # Its CUI is that of the node with its name if there is one. Its code is the lexicon's only as a last resort.
            name = key_of(self._nodes[code].name)
            source = min(
                nodes, key=lambda node: (not node.cui, node.code.startswith(SCHEME), key_of(node.name) != name)
            )
            ids[code] = source.cui or source.code
            yield from (Name(ids[code], self._nodes[code].name), SemanticType(ids[code], self._nodes[code].tui))
            if source.cui:
                yield Code(ids[code], source.code)
        for code, node in self._nodes.items():
            parents = (parent for parent in node.parents if parent in self._nodes)
            yield from (IsA(ids[self._find(code)], ids[self._find(parent)]) for parent in parents)
        for key, code in self._owners.items():
            yield from (Term(ids[self._find(code)], text) for text in sorted(self._spellings[key]))

    def _family(self, node: Node) -> str:
        """Sources disagree on whether a problem is a finding or a disorder, but they mean the same thing."""
        return self._groups.of([node.tui]).replace("finding", "disorder")

    def _owner_of(self, term: str) -> str:
        if key_of(term) not in self._owners:
            raise SetupError(f"the lexicon has '{term}' as a parent, but no concept has that term")
        return self._owners[key_of(term)]

    def _find(self, code: str) -> str:
        while code in self._merged_into:
            code = self._merged_into[code]
        return code

    def _join(self, kept: str, other: str) -> None:
        if self._find(kept) != self._find(other):
            self._merged_into[self._find(other)] = self._find(kept)
