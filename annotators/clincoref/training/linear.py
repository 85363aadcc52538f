"""Fitting the linear models: salience, and the scorer of the four linear resolver families."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from clincoref.coref import ranking, salience
from clincoref.coref.choices import comparisons
from clincoref.coref.columns import Columns
from clincoref.coref.context import WORD_FEATURES, context_numbers
from clincoref.coref.families import CHAIN_METHODS, RANKING_METHODS
from clincoref.coref.knowledge import Knowledge
from clincoref.coref.mention_features import Vocabulary
from clincoref.coref.pair_features import PAIR_FEATURES, PUBLISHED
from clincoref.coref.weights import Array, Weights
from clincoref.training.examples import NO_CHAIN, Example
from clincoref.training.newton import Instances, minimise, softmax, squared_hinge
from clincoref.training.progress import progress
from clincoref.training.recipe import Recipe

_ZERO_MARGIN = 0.5
_PUBLISHED_PAIR_FEATURES = [name for family in PUBLISHED.values() for name in family]
_PUBLISHED_MENTION_FEATURES = [
    *("determiner", "gender", "plural", "in_header", "groups", "label"),
    *("negated", "uncertain", "generic", "historical", "subject", "is_time"),
]


def fit_salience(examples: Sequence[Example]) -> Weights:
    vocabulary = Vocabulary.learn(salience.FEATURES, (example.mentions for example in examples), fewest_notes=1)
    in_chain = np.concatenate([example.entities != NO_CHAIN for example in examples])
    arrays = {"weights": np.zeros(vocabulary.size), "bias": np.zeros(())}
    if not in_chain.all():  # as gold markables may be
        model = LogisticRegression(max_iter=1000).fit(_one_hot(examples, vocabulary), in_chain)
        arrays = {"weights": model.coef_[0], "bias": model.intercept_[0]}
    return Weights({"vocabulary": vocabulary.values}, arrays)


class LinearLearner:
    """Makes the instances once, for any number of fits. With `start`, weights are drawn to its own instead of to 0."""

    def __init__(self, examples: Sequence[Example], knowledge: Knowledge, recipe: Recipe, start: Weights | None):
        self._recipe = recipe
        self._pair_features, mention_features = _feature_names(recipe)
        vocabulary = Vocabulary.learn(mention_features, (example.mentions for example in examples), fewest_notes=2)
        if start:
            self._pair_features, known = start.description["pair_features"], start.description["vocabulary"]
            vocabulary = Vocabulary({n: [*dict.fromkeys(v + vocabulary.values.get(n, []))] for n, v in known.items()})
        self._vocabulary = vocabulary
        self._notes = np.repeat(np.arange(len(examples)), [len(example.mentions) for example in examples])
        self._instances = self._make_instances(examples, knowledge)
        self._widths = [part.shape[1] for part in (self._instances.candidates, self._instances.named)]
        self._prior = self._flatten(start) if start else np.zeros(sum(self._widths) + self._instances.numbers.shape[1])
        self._latest = self._prior

    def fit(self, chosen: Array, c: float) -> Weights:
        """`chosen` says of each example whether to learn from it. Each search begins where the last one ended."""
        instances = self._instances
        if not chosen.all():
            instances = instances.rows(chosen[self._notes[instances.owners]])
        loss = softmax if self._recipe.method in RANKING_METHODS else squared_hinge
        self._latest = minimise(instances, loss, c, self._prior, self._latest)
        candidate, mention, numbers = np.split(self._latest.astype(np.float32), np.cumsum(self._widths))
        description = {
            "threshold": _ZERO_MARGIN,
            "C": c,
            "features": self._recipe.features,
            "context": self._recipe.context,
            "pair_features": self._pair_features,
            "vocabulary": self._vocabulary.values,
        }
        arrays = {"candidate": candidate, "mention": mention, "context": numbers[:-1], "bias": numbers[-1]}
        return Weights(description, arrays)

    def _make_instances(self, examples: Sequence[Example], knowledge: Knowledge) -> Instances:
        """One for each candidate. Chains are built from gold."""
        blocks, counts, right, numbers = [], [], [], []
        for example in progress(examples, "making instances"):
            columns, firsts = Columns(example.mentions, knowledge), example.firsts()
            rows = []
            for one in comparisons(columns, self._pair_features):
                choices = one.chains(firsts[: one.anaphor]) if self._recipe.method in CHAIN_METHODS else one.mentions()
                rows.append(choices.features)
                counts.append(len(choices.antecedents))
                right.append(firsts[choices.antecedents] == firsts[one.anaphor])
            blocks.append(sparse.csr_matrix(np.vstack(rows)))
            numbers.append(context_numbers(columns, self._recipe.context or "none"))
        return Instances(
            sparse.vstack(blocks, format="csr"),
            np.repeat(np.arange(len(counts)), counts),
            np.concatenate(right),
            _one_hot(examples, self._vocabulary),
            np.pad(np.vstack(numbers), ((0, 0), (0, 1)), constant_values=1),  # the last weight is the bias
        )

    def _flatten(self, start: Weights) -> Array:
        """Its weights in the order of the instances' columns. The values new to each feature follow its old ones."""
        old = start.description["vocabulary"]
        known = [True, *(n < len(old[name]) for name, new in self._vocabulary.values.items() for n in range(len(new)))]
        mention = np.zeros(self._vocabulary.size)
        mention[known] = start.arrays["mention"]
        return np.hstack([start.arrays["candidate"], mention, start.arrays["context"], start.arrays["bias"]])


def _feature_names(recipe: Recipe) -> tuple[list[str], list[str]]:
    words = list(WORD_FEATURES) if recipe.context == "words" else []
    if recipe.features == "published":
        return _PUBLISHED_PAIR_FEATURES, _PUBLISHED_MENTION_FEATURES + words
    names = dict.fromkeys([*_PUBLISHED_MENTION_FEATURES, *ranking.MENTION_FEATURES])
    return list(PAIR_FEATURES), [name for name in names if name not in WORD_FEATURES] + words


def _one_hot(examples: Sequence[Example], vocabulary: Vocabulary) -> sparse.csr_matrix:
    blocks = []
    for rows in (vocabulary.encode(example.mentions) for example in examples):
        mentions, places = np.nonzero(rows)
        ones = np.ones(len(mentions), np.float32)
        blocks.append(sparse.csr_matrix((ones, (mentions, rows[mentions, places])), (len(rows), vocabulary.size)))
    return sparse.vstack(blocks, format="csr")
