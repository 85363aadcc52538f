"""A resolved note as its chains, without the CAS. A mention that is in no chain is a chain of one."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import members_of
from clincoref.cas.chains import chain_members, select_chains
from clincoref.cas.concepts import concept_ids, concept_mentions
from clincoref.cas.records import read_record
from clincoref.coref.mention import Mention
from clincoref.errors import NoteError
from clincoref.patients.dates import NoteDate
from clincoref.patients.sizes import sizes_of
from clincoref.stages.mention_table import TABLE_READS, TABLE_USES, MentionStage
from clincoref.stages.resolver import reason_key

KINDS = ("problem", "procedure", "drug", "anatomy", "person", "time", "other")
NOTE_TYPES = {name.partition(":")[0] for name in (*TABLE_READS, *TABLE_USES, types.CHAIN, types.LINK, types.PAIRS)}

_KIND_OF_GROUP = {
    **dict.fromkeys(("disorder", "finding"), "problem"),
    **dict.fromkeys(("procedure", "lab"), "procedure"),
    "drug": "drug",
    "anatomy": "anatomy",
}


class Tie(NamedTuple):
    """Why a mention belongs with those before it."""

    confidence: float | None
    reason: str


@dataclass(eq=False)
class NoteChain:
    mentions: list[Mention]

    @cached_property
    def kind(self) -> str:
        return kind_of(self.mentions)

    @cached_property
    def nouns(self) -> list[Mention]:
        return [mention for mention in self.mentions if mention.form != "pronoun"]


@dataclass(eq=False)
class ResolvedNote:
    name: str
    text: str
    date: NoteDate
    chains: list[NoteChain]
    """In the order of their first mentions."""
    ties: dict[Mention, Tie] = field(default_factory=dict)
    sizes: dict[Mention, list[str]] = field(default_factory=dict)
    concept_names: dict[str, str] = field(default_factory=dict)

    @cached_property
    def day(self) -> str:
        """As 2024-01-31, or empty."""
        return self.date.day.isoformat() if self.date.day else ""

    def sizes_in(self, chain: NoteChain) -> list[str]:
        return list(dict.fromkeys(size for mention in chain.mentions for size in self.sizes.get(mention, ())))

    def words_of(self, mention: Mention) -> str:
        return self.text[mention.begin : mention.end]


def kind_of(mentions: list[Mention]) -> str:
    if 2 * sum(bool(mention.person) for mention in mentions) > len(mentions):
        return "person"
    votes = Counter("time" if m.form == "time" else _KIND_OF_GROUP.get(m.group, "") for m in mentions)
    return next((kind for kind, _ in votes.most_common() if kind), "other")


def in_text_order(chains: list[NoteChain]) -> list[NoteChain]:
    return sorted(chains, key=lambda chain: (chain.mentions[0].begin, -chain.mentions[0].end))


def read_note(cas: Cas, stage: MentionStage, name: str, date: NoteDate) -> ResolvedNote:
    text = cas.sofa_string or ""
    if not text.strip():
        return ResolvedNote(name, text, date, [])
    if not cas.select(types.DEPENDENCY_NODE):
        raise NoteError("it is not resolved: it has no dependency parse. Give it to `clincoref run` first")
    mentions = stage.mention_table(cas)
    free = {(mention.begin, mention.end): mention for mention in mentions}
    chains = []
    for chain in select_chains(cas):
        spans = sorted({(m.begin, m.end) for m in chain_members(chain)}, key=lambda span: (span[0], -span[1]))
        if members := [free.pop(span) for span in spans if span in free]:
            chains.append(NoteChain(members))
    ties = _ties(cas, chains)
    # A pronoun that was not resolved names nothing, unless it is a person.
    chains += [NoteChain([mention]) for mention in free.values() if mention.form != "pronoun" or mention.person]
    for mention in mentions:
        mention.source = None  # or the CAS of each of a patient's notes would stay in memory
    return ResolvedNote(name, text, date, in_text_order(chains), ties, sizes_of(text, mentions), _concept_names(cas))


def _ties(cas: Cas, chains: list[NoteChain]) -> dict[Mention, Tie]:
    reasons = read_record(cas, "resolver")
    links = [link for link in cas.select(types.LINK) if hasattr(link.mention, "begin") and link.confidence is not None]
    confidences = {(link.mention.begin, link.mention.end): round(link.confidence, 4) for link in links}
    return {
        m: Tie(
            confidences.get((m.begin, m.end)), reasons.get(reason_key(m.begin, m.end), "same_person" * bool(m.person))
        )
        for chain in chains
        for m in chain.mentions[1:]
    }


def _concept_names(cas: Cas) -> dict[str, str]:
    """Each concept's preferred name, or else the words in which the note has it."""
    names: dict[str, str] = {}
    for mention in concept_mentions(cas):
        names |= {concept: mention.get_covered_text() for concept in concept_ids(mention) - names.keys()}
        for concept in members_of(mention.ontologyConceptArr):
            if preferred := getattr(concept, "preferredText", None):
                names[concept.cui or f"{concept.codingScheme}:{concept.code}"] = preferred
    return names
