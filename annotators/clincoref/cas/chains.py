"""Coreference chains in cTAKES' types."""

from collections import Counter
from collections.abc import Iterable, Sequence

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import FS, add, make_array, make_list, members_of, remove, select_unordered
from clincoref.cas.concepts import GROUPS

CHAIN_TYPES = (types.CHAIN, types.LINK, types.ELEMENT)

# cTAKES' two resolvers name their chains differently, and its chains of people have no category.
_CATEGORIES = ("Identity", "CoreferenceChain", None, "")


def select_chains(cas: Cas) -> list[FS]:
    return [chain for chain in select_unordered(cas, types.CHAIN) if chain.category in _CATEGORIES]


def chain_members(chain: FS) -> list[FS]:
    """The annotations in a chain, which cTAKES' legacy resolver wraps in RelationArguments."""
    members = (getattr(member, "argument", member) for member in members_of(chain.members))
    return [member for member in members if hasattr(member, "begin")]


def add_chain(cas: Cas, markables: Sequence[FS], confidences: Sequence[float], groups: Iterable[str]) -> None:
    """Add a chain, a link for each markable after the first, and the thing that they all mention."""
    chain = add(cas, types.CHAIN, category="Identity", members=make_list(cas, markables))
    for markable, confidence in zip(markables[1:], confidences, strict=True):
        add(
            cas, types.LINK, category="CoreferenceClusterMember", cluster=chain, mention=markable, confidence=confidence
        )
    majority = Counter(filter(None, groups)).most_common(1)
    add(cas, GROUPS[majority[0][0]].element_type if majority else types.EVENT, mentions=make_array(cas, markables))


def remove_chains(cas: Cas, chains: Sequence[FS], singletons: bool = False) -> None:
    """Remove chains with their links and things. cTAKES also makes a thing of each `singleton`."""
    doomed = {id(chain) for chain in chains}
    chained = {id(member) for chain in chains for member in chain_members(chain)}

    def goes(element: FS) -> bool:
        mentions = members_of(element.mentions)
        if not mentions or any(mention.type.name != types.MARKABLE for mention in mentions):
            return False
        return singletons or all(id(mention) in chained for mention in mentions)

    remove(cas, [link for link in cas.select(types.LINK) if singletons or id(link.cluster) in doomed])
    remove(cas, [element for element in cas.select(types.ELEMENT) if goes(element)])
    remove(cas, chains)
