"""The ranking resolver: each markable joins its most probable chain, unless a member of that chain rules it out."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from clincoref.coref.candidates import candidate_blocks
from clincoref.coref.columns import Columns, Pairs
from clincoref.coref.conflicts import Entity
from clincoref.coref.links import EVIDENCE, Link
from clincoref.coref.mention_features import Vocabulary
from clincoref.coref.network import encode_mentions, mention_numbers, score_pairs
from clincoref.coref.pair_features import ADDED, PUBLISHED, pair_matrix
from clincoref.coref.weights import Array, Weights

# The network finds pairs of groups for itself.
PAIR_FEATURES = tuple(
    name for title, family in (PUBLISHED | ADDED).items() if title != "group_pairs" for name in family
)
MENTION_FEATURES = (
    *("head", "form", "determiner", "plural", "tag", "label", "governor_lemma", "grandparent", "complement"),
    *("group", "semantic_type", "side", "ordinal", "has_size", "has_site", "modifier_count", "modifiers", "first_word"),
    *("negated", "uncertain", "conditional", "generic", "historical", "subject"),
    *("in_heading", "section_id", "sentence_length", "word_before_1", "word_after_1", "tag_after"),
    *("inside_term", "compound", "head_ending"),
)

_NEGLIGIBLE = 0.005


def pair_rows(columns: Columns, anaphors: Array, antecedents: Array, names: list[str]) -> Array:
    return pair_matrix(Pairs(columns, anaphors, antecedents.clip(0)), names).reshape(len(names), -1).T


class RankingResolver:
    def __init__(self, weights: Weights) -> None:
        self._names: list[str] = weights.description["pair_features"]
        self._evidence = [(name, self._names.index(name)) for name in EVIDENCE if name in self._names]
        self._vocabulary = Vocabulary(weights.description["vocabulary"])
        # Each array holds that layer of several networks, whose probabilities are averaged.
        stacked = {name: array.astype(np.float32) for name, array in weights.arrays.items()}
        self._networks = [dict(zip(stacked, layers, strict=True)) for layers in zip(*stacked.values(), strict=True)]

    def resolve(self, columns: Columns, threshold: float) -> Iterator[Link]:
        mentions = columns.mentions
        entities = [Entity(mention) for mention in mentions]
        for anaphor, antecedents, probabilities, features in self._likely_anaphors(columns, threshold):
            mention = mentions[anaphor]
            # A chain is as probable as all its members together.
            totals: dict[Entity, float] = defaultdict(float)
            best: dict[Entity, int] = {}
            for place in sorted(range(len(antecedents)), key=probabilities.__getitem__, reverse=True):
                if probabilities[place] < _NEGLIGIBLE:
                    break
                if not (entity := entities[antecedents[place]]).refusal(mention):
                    totals[entity] += probabilities[place]
                    best.setdefault(entity, place)
            if totals and totals[entity := max(totals, key=totals.__getitem__)] > threshold:
                entities[anaphor] = entity
                entity.add(mention)
                values = features[best[entity]].tolist()
                evidence = tuple(name for name, column in self._evidence if values[column])
                yield Link(anaphor, antecedents[best[entity]], min(totals[entity], 1.0), evidence)

    def _likely_anaphors(
        self, columns: Columns, threshold: float
    ) -> Iterator[tuple[int, list[int], list[float], Array]]:
        rows, numbers = self._vocabulary.encode(columns.mentions), mention_numbers(columns)
        encodings = [encode_mentions(layers, rows, numbers) for layers in self._networks]
        for anaphors, antecedents in candidate_blocks(columns):
            features = np.ascontiguousarray(pair_rows(columns, anaphors, antecedents, self._names))
            opinions = [
                score_pairs(layers, encoded, anaphors, antecedents, features).probabilities
                for layers, encoded in zip(self._networks, encodings, strict=True)
            ]
            probabilities = np.mean(opinions, axis=0)
            by_anaphor = features.reshape(*antecedents.shape, -1)
            for row in np.flatnonzero(1 - probabilities[:, -1] > threshold):
                yield int(anaphors[row, 0]), antecedents[row].tolist(), probabilities[row].tolist(), by_anaphor[row]
