"""Labelled notes as the resolver will see them: our own markables, each with its gold chain if it has one."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from clincoref.coref.links import Link, chains_of
from clincoref.coref.mention import Mention
from clincoref.coref.weights import Array
from clincoref.corpora.jsonl import GoldChain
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

    def compare(self, links: Iterable[Link]) -> tuple[Chains, Chains]:
        """The gold chains and those that the links make, for scoring."""
        key: dict[int, list[Hashable]] = defaultdict(list)
        for index in np.flatnonzero(self.entities != NO_CHAIN).tolist():
            key[self.entities[index]].append(index)
        response = [[chain[0].antecedent, *(link.anaphor for link in chain)] for chain in chains_of(links)]
        return [chain for chain in key.values() if len(chain) > 1], response


def label(mentions: list[Mention], chains: Sequence[GoldChain]) -> Example:
    """Give each gold mention the markable that has its head word, or else one that overlaps it closely."""
    pairs = []
    for entity, gold in ((number, gold) for number, chain in enumerate(chains) for gold in chain.mentions):
        middle = (gold.head_begin + gold.head_end) // 2
        for index, mention in enumerate(mentions):
            if mention.begin <= middle < mention.end:
                same_head = mention.words.begin[mention.head_index] <= middle < mention.words.end[mention.head_index]
                common = min(gold.end, mention.end) - max(gold.begin, mention.begin)
                overlap = common / (max(gold.end, mention.end) - min(gold.begin, mention.begin))
                if same_head or overlap >= 0.7:
                    pairs.append((same_head + overlap, index, gold, entity))
    entities = np.full(len(mentions), NO_CHAIN)
    taken = set()
    for _, index, gold, entity in sorted(pairs, reverse=True):
        if entities[index] == NO_CHAIN and gold not in taken:
            entities[index] = entity
            taken.add(gold)
    for mention in mentions:
        mention.source = None  # or every note's CAS would stay in memory
    return Example(mentions, entities)
