"""The mention table's concepts: those in the CAS, and our own where another tool's are there."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import select
from clincoref.cas.concepts import concept_ids, group_of, semantic_types
from clincoref.coref.mention import NONE, Mention
from clincoref.stages.concepts import look_up
from clincoref.terminology.matcher import Matcher
from clincoref.text.words import Words


class Term(NamedTuple):
    span: range
    group: str
    ids: frozenset[str]
    semantic_types: frozenset[str]


def annotated_terms(cas: Cas, words: Words) -> Iterator[Term]:
    for annotation in select(cas, *types.CONCEPT_MENTIONS):
        if (group := group_of(annotation)) and (span := words.within(annotation.begin, annotation.end)):
            yield Term(span, group, frozenset(concept_ids(annotation)), frozenset(semantic_types(annotation)))


def looked_up_terms(cas: Cas, words: Words, matcher: Matcher) -> Iterator[Term]:
    for begin, end, concepts in look_up(cas, matcher, dict(zip(words.begin, words.tag, strict=True))):
        for group in dict.fromkeys(concept.group for concept in concepts) if (span := words.within(begin, end)) else ():
            own = [concept for concept in concepts if concept.group == group]
            yield Term(span, group, frozenset(c.id for c in own if c.id), frozenset(t for c in own for t in c.tuis))


def add_terms(mentions: Sequence[Mention], terms: Iterable[Term]) -> dict[int, frozenset[str]]:
    """Give each mention the terms at its head, and return the body sites by their last word.

    A mention that has a group from an earlier call keeps it, and only gains concepts.
    """
    covering: dict[int, list[Term]] = defaultdict(list)
    sites: dict[int, frozenset[str]] = {}
    for term in terms:
        for index in term.span:
            covering[index].append(term)
        if term.group == "anatomy":
            sites[term.span[-1]] = sites.get(term.span[-1], NONE) | term.ids
    for mention in mentions:
        if at_head := covering.get(mention.head_index):
            _add_to(mention, at_head)
    return sites


def _add_to(mention: Mention, at_head: list[Term]) -> None:
    # "colon" in "colon cancer" is a body site, though a disease covers it too.
    own = [term for term in at_head if term.span.stop <= mention.span.stop]
    if len(own) < len(at_head):
        mention.inside_term = mention.inside_term or next(term.group for term in at_head if term not in own)
    if len(own) > 1:
        own = [term for term in own if term.span[-1] == mention.head_index] or own
        own.sort(key=lambda term: (len(term.span), term.group))
    settled = bool(mention.group)
    for term in own:
        mention.all_concepts |= term.ids
        if not settled:
            mention.group, mention.concepts = term.group, term.ids
            mention.groups |= {term.group}
            mention.semantic_types |= term.semantic_types
