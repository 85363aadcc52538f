"""Concept mentions and their semantic groups, as cTAKES stores them."""

from typing import NamedTuple

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import FS, members_of, select


class Group(NamedTuple):
    mention_type: str
    type_id: int
    element_type: str


GROUPS = {
    "drug": Group(types.DRUG_MENTION, 1, types.DRUG),
    "disorder": Group(types.DISORDER_MENTION, 2, types.DISORDER),
    "finding": Group(types.FINDING_MENTION, 3, types.FINDING),
    "procedure": Group(types.PROCEDURE_MENTION, 5, types.PROCEDURE),
    "anatomy": Group(types.ANATOMY_MENTION, 6, types.ANATOMY),
    "device": Group(types.ENTITY_MENTION, 8, types.EVENT),
    "lab": Group(types.LAB_MENTION, 9, types.EVENT),
}

_BY_TYPE_ID = {group.type_id: name for name, group in GROUPS.items()}
_BY_TYPE = {group.mention_type: name for name, group in GROUPS.items() if name != "device"}
_BY_TYPE[types.DRUG_EVENT_MENTION] = "drug"


def group_of(mention: FS) -> str:
    """The semantic group, or "" for a bare event such as cTAKES' temporal module makes."""
    return _BY_TYPE.get(mention.type.name) or _BY_TYPE_ID.get(mention.typeID, "")


def concept_mentions(cas: Cas) -> list[FS]:
    return [mention for mention in select(cas, *types.CONCEPT_MENTIONS) if group_of(mention)]


def concept_ids(mention: FS) -> set[str]:
    """Each concept's CUI, or `scheme:code` where it has none."""
    return {
        getattr(concept, "cui", None) or f"{concept.codingScheme}:{concept.code}"
        for concept in members_of(mention.ontologyConceptArr)
        if getattr(concept, "cui", None) or getattr(concept, "code", None)
    }


def semantic_types(mention: FS) -> set[str]:
    return {tui for concept in members_of(mention.ontologyConceptArr) if (tui := getattr(concept, "tui", None))}
