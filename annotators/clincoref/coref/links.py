"""What a resolver decides."""

from collections.abc import Iterable
from typing import NamedTuple


class Link(NamedTuple):
    """A mention joins the chain that holds `antecedent`. Both are indexes of mentions."""

    anaphor: int
    antecedent: int
    confidence: float
    evidence: tuple[str, ...]


class Verdict(NamedTuple):
    """Why a mention is, or is not, in an earlier one's chain."""

    linked: bool
    confidence: float
    reason: str
    evidence: tuple[str, ...]
    """What spoke for a link that was made, or against one that was not."""


# Features that mean something to a reader, to be named as a link's reason.
EVIDENCE = (
    *("same_string", "same_head", "shared_concept", "anaphor_is_broader", "anaphor_is_narrower", "acronym"),
    *("apposition", "bracketed", "same_side", "same_site", "same_size", "same_item", "previous_sentence"),
)
DOUBTS = (
    *("other_group", "other_concept", "disjoint_modifiers", "other_nearby_side", "other_site", "other_size"),
    *("other_label", "other_item", "other_nearby_time", "other_ordinal", "nested", "conjunct"),
)


def chains_of(links: Iterable[Link]) -> list[list[Link]]:
    """Group links, given in text order, by the chain they build. A chain starts at its first link's antecedent."""
    chains: dict[int, list[Link]] = {}
    firsts: dict[int, int] = {}
    for link in links:
        first = firsts[link.anaphor] = firsts.get(link.antecedent, link.antecedent)
        chains.setdefault(first, []).append(link)
    return [chains[first] for first in sorted(chains)]
