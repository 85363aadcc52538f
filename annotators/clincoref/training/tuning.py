"""Fitting a resolver, with C and the threshold chosen on notes that it did not learn from."""

import logging
from collections.abc import Sequence
from itertools import compress

import numpy as np

from clincoref.coref.columns import Columns
from clincoref.coref.families import trained_resolver
from clincoref.coref.knowledge import Knowledge
from clincoref.coref.weights import Array, Weights
from clincoref.evaluation.metrics import conll_score
from clincoref.training.examples import Example
from clincoref.training.linear import LinearLearner
from clincoref.training.ranker import fit_ranking
from clincoref.training.recipe import Recipe

# A corpus too small to tune on needs the highest C by itself, and added to a model it should move that little.
_CHOICES_OF_C = (0.01, 0.1, 1.0)
_CHOICES_OF_C_WHEN_ADDING = (0.003, 0.03, 0.3)
_THRESHOLDS = (0.1, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7)
_STRIDE = 5
_FEWEST_TO_SLICE = 25

log = logging.getLogger(__name__)


def fit_resolver(
    examples: Sequence[Example],
    dev: Sequence[Example],
    knowledge: Knowledge,
    recipe: Recipe,
    start: Weights | None,
    seed: int,
) -> Weights:
    """Without `dev`, choose on every fifth example and then fit on all. `dev` is never learnt from."""
    linear = None if recipe.method == "network" else LinearLearner(examples, knowledge, recipe, start)

    def fit(chosen: Array, c: float) -> Weights:
        return linear.fit(chosen, c) if linear else fit_ranking([*compress(examples, chosen)], knowledge, seed, start)

    everything = np.ones(len(examples), bool)
    rest = everything if dev or len(examples) < _FEWEST_TO_SLICE else np.arange(1, len(examples) + 1) % _STRIDE > 0
    judge = _Judge(dev or [*compress(examples, ~rest)], knowledge, recipe)
    choices_of_c = _CHOICES_OF_C_WHEN_ADDING if start else _CHOICES_OF_C
    c, threshold = choices_of_c[0 if start else -1], recipe.threshold
    weights = None
    if not judge.notes:
        log.info("too few notes to spare any for tuning, so the usual settings stand; --dev names others to tune on")
    elif linear or threshold is None:
        log.info("tuning on %d %s", len(judge.notes), "dev notes" if dev else "notes, every fifth of the corpus")
        fitted = {c: fit(rest, c) for c in (choices_of_c if linear else [c])}
        c = judge.best_c(fitted) if linear else c
        # As published, an SVM links wherever its margin is positive.
        if threshold is None and recipe.features != "published":
            threshold = judge.best_threshold(fitted[c])
        weights = fitted[c] if dev else None
    if weights is None:
        log.info("fitting on all %d notes", len(examples))
        weights = fit(everything, c)
    if threshold is None:
        threshold = (start or weights).description["threshold"]
    return Weights(weights.description | {"threshold": threshold}, weights.arrays)


class _Judge:
    def __init__(self, examples: Sequence[Example], knowledge: Knowledge, recipe: Recipe) -> None:
        self.notes = [(example, Columns(example.mentions, knowledge)) for example in examples]
        self._recipe = recipe

    def best_c(self, fitted: dict[float, Weights]) -> float:
        return _best("C", {c: self._score(weights, self._recipe.threshold) for c, weights in fitted.items()})

    def best_threshold(self, weights: Weights) -> float:
        """Of equals, the nearest to the usual one."""
        usual = weights.description["threshold"]
        thresholds = sorted({usual, *_THRESHOLDS}, key=lambda threshold: (abs(threshold - usual), threshold))
        return _best("threshold", {threshold: self._score(weights, threshold) for threshold in thresholds})

    def _score(self, weights: Weights, threshold: float | None) -> float:
        resolver = trained_resolver(weights, str(self._recipe.method), self._recipe.decoder)
        needed = weights.description["threshold"] if threshold is None else threshold
        return conll_score(example.compare(resolver.resolve(columns, needed)) for example, columns in self.notes)


def _best(name: str, scores: dict[float, float]) -> float:
    best = max(scores, key=scores.__getitem__)
    tried = ", ".join(f"{value:g} scores {100 * score:.1f}" for value, score in sorted(scores.items()))
    log.info("chose %s = %g (%s)", name, best, tried)
    return best
