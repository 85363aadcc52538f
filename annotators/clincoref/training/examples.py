"""Labelled notes as the resolver will see them: our own markables, each with its gold chain if it has one."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from clincoref.coref.links import Link, chains_of
from clincoref.coref.mention import Mention
from clincoref.coref.weights import Array
from clincoref.corpora.notes import GoldChain
from clincoref.evaluation.metrics import Chains

NO_CHAIN = -1


class Example(NamedTuple):
    mentions: list[Mention]
    """All of the note's markables."""
    entities: Array
    """The number of each one's gold chain, or NO_CHAIN."""

    def without_people(self) -> "Example":
        kept = [index for index, mention in enumerate(self.mentions) if not mention.person]
        return Example([self.mentions[index] for index in kept], self.entities[kept])

    def firsts(self) -> Array:
        """For each markable, the first of its gold chain, which may be itself."""
        _, starts, places = np.unique(self.entities, return_index=True, return_inverse=True)
        return np.where(self.entities == NO_CHAIN, np.arange(len(self.entities)), starts[places])

    def chains(self) -> list[list[int]]:
        """The gold chains that have two or more of the markables."""
        chains = defaultdict(list)
        for index, first in enumerate(self.firsts().tolist()):
            chains[first].append(index)
        return [chain for chain in chains.values() if len(chain) > 1]

    def compare(self, links: Iterable[Link]) -> tuple[Chains, Chains]:
        """The gold chains and those that the links make, for scoring."""
        return self.chains(), [[chain[0].antecedent, *(link.anaphor for link in chain)] for chain in chains_of(links)]


def label(mentions: list[Mention], chains: Sequence[GoldChain]) -> Example:
    """Give each gold mention the markable that has its head word, or else one that overlaps it closely."""
    begins, ends = np.array([(mention.begin, mention.end) for mention in mentions]).reshape(-1, 2).T
    pairs = []
    for number, chain in enumerate(chains):
        # A gold singleton is in no chain, but it claims its markable, or a neighbour would.
        entity = number if len(chain.mentions) > 1 else NO_CHAIN
        for gold in chain.mentions:
            middle = (gold.head_begin + gold.head_end) // 2
            for index in np.flatnonzero((begins <= middle) & (middle < ends)).tolist():
                mention = mentions[index]
                same_head = mention.words.begin[mention.head_index] <= middle < mention.words.end[mention.head_index]
                common = min(gold.end, mention.end) - max(gold.begin, mention.begin)
                overlap = common / (max(gold.end, mention.end) - min(gold.begin, mention.begin))
                if same_head or overlap >= 0.7:
                    pairs.append((same_head + overlap + (overlap == 1), index, gold, entity))
    entities = np.full(len(mentions), NO_CHAIN)
    taken: set[Hashable] = set()
    for _, index, gold, entity in sorted(pairs, reverse=True):
        if taken.isdisjoint((index, gold)):
            entities[index] = entity
            taken.update((index, gold))
    for mention in mentions:
        mention.source = None  # or every note's CAS would stay in memory
    return Example(mentions, entities)
