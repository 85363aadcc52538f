"""The default resolver: each markable joins its most probable chain, unless a member of that chain rules it out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clincoref.coref.candidates import candidate_blocks
from clincoref.coref.columns import Columns, Pairs
from clincoref.coref.conflicts import Entity
from clincoref.coref.links import DOUBTS, EVIDENCE, Link, Verdict
from clincoref.coref.mention_features import Vocabulary
from clincoref.coref.network import ALONE, STARTS, encode_mentions, score_pairs
from clincoref.coref.numbers import number_matrix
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
    *("inside_term", "compound", "head_ending", "dummy"),
)

_NEGLIGIBLE = 0.005
# Below this probability of any link, the first network's word is enough.
_WORTH_A_SECOND_OPINION = 0.08


class _Ranking(NamedTuple):
    anaphor: int
    antecedents: list[int]
    probabilities: list[float]
    features: Array


class _Option(NamedTuple):
    """A chain that the anaphor might join. It is as probable as all its members together."""

    probability: float
    best_place: int


def pair_rows(columns: Columns, anaphors: Array, antecedents: Array, names: list[str]) -> Array:
    planes = pair_matrix(Pairs(columns, anaphors, np.maximum(antecedents, 0)), names)
    return np.ascontiguousarray(planes.transpose(1, 2, 0))


class RankingResolver:
    def __init__(self, weights: Weights) -> None:
        self._description = weights.description
        self._names: list[str] = weights.description["pair_features"]
        self._vocabulary = Vocabulary(weights.description["vocabulary"])
        self._columns = {name: column for column, name in enumerate(self._names)}
        # Each array holds that layer of several networks, whose probabilities are averaged.
        stacked = {name: array.astype(np.float32) for name, array in weights.arrays.items()}
        self._networks = [dict(zip(stacked, layers, strict=True)) for layers in zip(*stacked.values(), strict=True)]

    def resolve(self, columns: Columns, threshold: float) -> Iterator[Link]:
        entities = [Entity(mention) for mention in columns.mentions]
        for ranking in self._rankings(columns, threshold):
            if link := self._decide(columns, entities, ranking, threshold):
                yield link

    def explain(self, columns: Columns, threshold: float, anaphor: int, antecedent: int) -> Verdict:
        """Resolve again as far as the anaphor, and say why it did or did not join the antecedent's chain."""
        entities = [Entity(mention) for mention in columns.mentions]
        for ranking in self._rankings(columns, -1):
            if ranking.anaphor == anaphor:
                break
            self._decide(columns, entities, ranking, threshold)
        entity = entities[antecedent]
        option, refusal = _options(entities, ranking, 0).get(entity), entity.refusal(columns.mentions[anaphor])
        link = self._decide(columns, entities, ranking, threshold)
        if link and entities[anaphor] is entity:
            return Verdict(True, link.confidence, "linked", link.evidence)
        if option is None:
            return Verdict(False, 0.0, refusal or "not_a_candidate", ())
        doubts = self._true_of(ranking.features[option.best_place], DOUBTS)
        rejected = "joined_another" if link else "might_merge" if option.probability > threshold else "under_threshold"
        return Verdict(False, option.probability, refusal or rejected, doubts)

    def _decide(self, columns: Columns, entities: list[Entity], ranking: _Ranking, threshold: float) -> Link | None:
        mention = columns.mentions[ranking.anaphor]
        options = _options(entities, ranking, _NEGLIGIBLE)
        admitted = [entity for entity in options if not entity.refusal(mention)]
        if not admitted:
            return None
        entity = max(admitted, key=options.__getitem__)
        probability, place = options[entity]
        # To merge two things costs more than to link a stray mention, so the chance that it is another thing counts.
        another_thing = ranking.probabilities[STARTS] + sum(options[e].probability for e in admitted if e is not entity)
        if probability - self._description["merge_cost"] * another_thing <= threshold:
            return None
        entities[ranking.anaphor] = entity
        entity.add(mention)
        evidence = self._true_of(ranking.features[place], EVIDENCE)
        return Link(ranking.anaphor, ranking.antecedents[place], min(probability, 1.0), evidence)

    def _true_of(self, features: Array, names: tuple[str, ...]) -> tuple[str, ...]:
        values = features.tolist()
        return tuple(name for name in names if name in self._columns and values[self._columns[name]])

    def _rankings(self, columns: Columns, least: float) -> Iterator[_Ranking]:
        """For each mention whose probability of any link is above `least`."""
        rows, numbers = self._vocabulary.encode(columns.mentions), number_matrix(columns, self._description["numbers"])
        (layers, encoded), *others = ((layers, encode_mentions(layers, rows, numbers)) for layers in self._networks)
        for anaphors, antecedents in candidate_blocks(columns):
            features = pair_rows(columns, anaphors, antecedents, self._names)
            probabilities = score_pairs(layers, encoded, anaphors, antecedents, features).probabilities
            if (doubtful := _chance_of_link(probabilities) > _WORTH_A_SECOND_OPINION).any():
                pairs = anaphors[doubtful], antecedents[doubtful], features[doubtful]
                opinions = sum(score_pairs(*other, *pairs).probabilities for other in others)
                probabilities[doubtful] = (probabilities[doubtful] + opinions) / len(self._networks)
            for row in np.flatnonzero(_chance_of_link(probabilities) > least).tolist():
                yield _Ranking(
                    int(anaphors[row, 0]), antecedents[row].tolist(), probabilities[row].tolist(), features[row]
                )


def _chance_of_link(probabilities: Array) -> Array:
    return 1 - probabilities[:, STARTS] - probabilities[:, ALONE]


def _options(entities: list[Entity], ranking: _Ranking, negligible: float) -> dict[Entity, _Option]:
    options: dict[Entity, _Option] = {}
    chances = ranking.probabilities
    for place, antecedent in enumerate(ranking.antecedents):
        if chances[place] > negligible:
            total, best = options.get(entities[antecedent], (0.0, place))
            options[entities[antecedent]] = _Option(total + chances[place], max(best, place, key=chances.__getitem__))
    return options
