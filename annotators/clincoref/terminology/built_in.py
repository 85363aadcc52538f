"""Merging the open vocabularies and the lexicon into the built-in dictionary, in which a term has one meaning."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from clincoref.errors import SetupError
from clincoref.files import read_rules
from clincoref.terminology.dictionary import FOLDER
from clincoref.terminology.facts import Code, Fact, IsA, Name, SemanticType, Term
from clincoref.terminology.groups import SemanticGroups
from clincoref.terminology.lexicon import read_lexicon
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
        self._identities: dict[str, tuple[str, str]] = {}
        self._owners: dict[str, str] = {}
        self._spellings: dict[str, set[str]] = {}

    def add_sources(self, nodes: list[Node]) -> None:
        self._nodes = {node.code: node for node in nodes}
        self._join_equals(nodes)
        merged: dict[str, list[Node]] = {}
        for node in nodes:
            merged.setdefault(self._find(node.code), []).append(node)
        cuis = {code: _agreed_cui(members) for code, members in merged.items()}
        # Concepts that the sources keep apart must not become one through a shared CUI.
        holders = Counter(cuis.values())
        self._identities = {code: (cui if holders[cui] == 1 else "", code) for code, cui in cuis.items()}
        names = [(node.name, node.code) for node in nodes]
        synonyms = [(text, node.code) for node in nodes for text in node.synonyms if len(text) >= _SHORTEST_SYNONYM]
        for text, code in names + synonyms:
            key = key_of(text)
            if _PLAIN_TERM.fullmatch(text) and not _ABBREVIATION.fullmatch(text) and key not in self._not_terms:
                self._owners.setdefault(key, code)
                self._spellings.setdefault(key, set()).add(text)

    def add_lexicon(self, entries: list[Node]) -> None:
        """An entry takes over the sources' concepts that its terms name, and the identifiers of the first."""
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
                self._identities.setdefault(code, self._identities[self._find(named)])
                self._join(code, named)
        in_sources, self._owners = self._owners, self._owners | listed
        for entry in entries:
            entry.parents = [self._owner_of(parent) for parent in entry.parents]
            # A source that has the name only as a synonym may mean something wider.
            wider = self._nodes.get(in_sources.get(key_of(entry.name), ""))
            if wider and entry.code not in self._identities and self._family(wider) == self._family(entry):
                entry.parents.append(wider.code)

    def facts(self) -> Iterator[Fact]:
        links = [(self._find(code), self._find(up)) for code, node in self._nodes.items() for up in node.parents]
        needed = {*map(self._find, self._owners.values()), *(parent for _, parent in links)}
        ids: dict[str, str] = {}
        for node in self._nodes.values():
            if node.code in needed:
                cui, code = self._identities.get(node.code, ("", node.code))
                concept = ids[node.code] = cui or code
                yield from (Name(concept, node.name), SemanticType(concept, node.tui))
                if cui:
                    yield Code(concept, code)
        yield from (IsA(ids[child], ids[parent]) for child, parent in links if child in ids and parent in ids)
        for key, code in self._owners.items():
            yield from (Term(ids[self._find(code)], text) for text in sorted(self._spellings[key]))

    def _join_equals(self, nodes: list[Node]) -> None:
        by_cui: dict[str, str] = {}
        for node in nodes:
            self._join(self._named.setdefault((key_of(node.name), self._family(node)), node.code), node.code)
            if node.cui:
                self._join(by_cui.setdefault(node.cui, node.code), node.code)
        # A cross-reference is weaker than a name: Mondo gives MeSH's "Neoplasms" for "cancer".
        identified = {self._find(node.code) for node in nodes if node.cui or node.same_as}
        for node in nodes:
            if node.same_as in self._nodes and self._find(node.same_as) not in identified:
                self._join(node.same_as, node.code)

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


def _agreed_cui(nodes: Iterable[Node]) -> str:
    """The CUI that more of the nodes give than any other, if there is one."""
    votes = Counter(cui for node in nodes for cui in set(node.cuis)).most_common(2)
    return votes[0][0] if len(votes) == 1 or (votes and votes[0][1] > votes[1][1]) else ""
