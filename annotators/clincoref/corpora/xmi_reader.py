"""Chains in XMI: cTAKES' in both of their shapes, and DKPro's. No type system file is needed."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from cassis import Cas, TypeSystem

from clincoref.cas import types
from clincoref.cas.access import FS, members_of, select, select_unordered, values_of
from clincoref.cas.chains import select_chains
from clincoref.cas.typesystem import parse_typesystem, typesystem_xml
from clincoref.cas.xmi import markup
from clincoref.cas.xmi.offsets import Offsets
from clincoref.cas.xmi.reader import Reader
from clincoref.corpora import dkpro
from clincoref.corpora.draft import Draft
from clincoref.corpora.notes import Flaw, Note, Span
from clincoref.errors import NoteError, SetupError, safe_cause

_KINDS = {
    types.DISORDER: "problem",
    types.FINDING: "problem",
    types.PROCEDURE: "procedure",
    types.DRUG: "drug",
    types.ANATOMY: "anatomy",
}


def read_xmi(path: Path, name: str) -> Iterator[Note]:
    try:
        root, _ = markup.parse(path.read_bytes())
        starts = {markup.type_name_of(str(element.tag)) for element in root.iterfind("*[@first]")}
        layers = sorted(start for start in starts if start.endswith("Chain"))
        reader = Reader(root, _typesystem(*layers), [types.CHAIN, types.MARKABLE, *_KINDS, *layers])
        if reader.cas.sofa_string is None:
            raise NoteError(f"the view {markup.INITIAL_VIEW} has no text")
        draft = Draft(name, reader.cas.sofa_string)
        # A run passes DKPro's chains through, and must not get the credit for them.
        if reader.cas.select(types.MARKABLE) or select_chains(reader.cas):
            draft.flaws += [Flaw.BOTH_LAYERS] * bool(layers)
            _add_ctakes_chains(draft, reader)
        else:
            for layer in layers:
                _add_linked_chains(draft, reader.cas, layer)
    except (NoteError, OSError) as error:
        raise SetupError(f"{path}: {safe_cause(error)}") from None
    yield draft.note()


@lru_cache(16)
def _typesystem(*layers: str) -> TypeSystem:
    return parse_typesystem(typesystem_xml(dkpro.typesystem_of(*layers)))


def _add_linked_chains(draft: Draft, cas: Cas, layer: str) -> None:
    for chain in select_unordered(cas, layer):
        links: dict[int, FS] = {}
        link = chain.first
        while link is not None and link.type.name == dkpro.link_type(layer) and id(link) not in links:
            links[id(link)] = link
            link = link.next
        if link is not None:
            draft.flaws.append(Flaw.REPEATED if id(link) in links else Flaw.DANGLING)
        kind = next((link.referenceType for link in links.values() if link.referenceType), "")
        draft.add_chain([draft.mention([(link.begin, link.end)]) for link in links.values()], kind)


def _add_ctakes_chains(draft: Draft, reader: Reader) -> None:
    cas, offsets = reader.cas, Offsets(draft.text)
    kinds = {id(m): kind for name, kind in _KINDS.items() for e in cas.select(name) for m in members_of(e.mentions)}
    chained: set[int] = set()
    for chain in select_chains(cas):
        members = [getattr(member, "argument", member) for member in values_of(chain.members)]
        spans = [span for member in members if (span := _span(member, reader, offsets))]
        draft.flaws += [Flaw.DANGLING] * (len(members) - len(spans)) + [Flaw.SHORT_CHAIN] * (len(spans) < 2)
        kind = next((kinds[id(member)] for member in members if id(member) in kinds), "")
        draft.add_chain([draft.mention([span]) for span in spans], kind)
        chained.update(map(id, members))
    for markable in select(cas, types.MARKABLE):
        if id(markable) not in chained:
            draft.add_chain([draft.mention([(markable.begin, markable.end)])], kinds.get(id(markable), ""))


def _span(member: FS, reader: Reader, offsets: Offsets) -> Span | None:
    """From the XML itself, since the markables of cTAKES' legacy resolver are of types that we do not declare."""
    element = reader.elements.get(getattr(member, "xmiID", -1))
    if element is None or "end" not in element.attrib:
        return None
    try:
        return offsets.to_points(int(element.get("begin", 0)), int(element.attrib["end"]))
    except ValueError:
        raise NoteError(f"line {element.sourceline}: an offset is not a number") from None
