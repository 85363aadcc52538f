"""A CAS's chains as plain values, for callers that need no CAS."""

from dataclasses import dataclass

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.chains import chain_members, select_chains


@dataclass(frozen=True)
class ChainMention:
    """Offsets count code points, as Python's strings do."""

    begin: int
    end: int
    text: str
    confidence: float | None
    """Of the link that joined it to the chain. The first mention has none."""


@dataclass(frozen=True)
class Chain:
    mentions: tuple[ChainMention, ...]

    def __str__(self) -> str:
        return " | ".join(mention.text for mention in self.mentions)


def chains(cas: Cas) -> list[Chain]:
    """The chains in a CAS, ours or cTAKES', in text order."""
    confidences = {(id(link.cluster), id(link.mention)): link.confidence for link in cas.select(types.LINK)}
    found = []
    for chain in select_chains(cas):
        members = sorted(chain_members(chain), key=lambda member: (member.begin, -member.end))
        mentions = (
            ChainMention(m.begin, m.end, m.get_covered_text(), confidences.get((id(chain), id(m)))) for m in members
        )
        if members:
            found.append(Chain(tuple(mentions)))
    return sorted(found, key=lambda chain: (chain.mentions[0].begin, -chain.mentions[0].end))
