"""Fitting the linear models: salience, and the mention-synchronous SVM."""

import logging
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from clincoref.coref import salience, synchronous
from clincoref.coref.columns import Columns
from clincoref.coref.knowledge import Knowledge
from clincoref.coref.mention_features import Vocabulary
from clincoref.coref.synchronous import Stack, SynchronousResolver
from clincoref.coref.weights import Array, Weights
from clincoref.evaluation.metrics import conll_score
from clincoref.training.examples import NO_CHAIN, Example

_CHOICES_OF_C = (0.01, 0.1, 1.0)
_TUNING_STRIDE = 5
_ZERO_MARGIN = 0.5

log = logging.getLogger(__name__)


def fit_salience(examples: Sequence[Example]) -> Weights:
    vocabulary = Vocabulary.learn(salience.FEATURES, (example.mentions for example in examples), fewest_notes=1)
    features = sparse.vstack([_one_hot(vocabulary.encode(example.mentions), vocabulary.size) for example in examples])
    in_chain = np.concatenate([example.entities != NO_CHAIN for example in examples])
    model = LogisticRegression(max_iter=1000).fit(features, in_chain)
    return Weights({"vocabulary": vocabulary.values}, {"weights": model.coef_[0], "bias": model.intercept_[0]})


def fit_synchronous(examples: Sequence[Example], knowledge: Knowledge, seed: int) -> Weights:
    """Choose C on every fifth note, then fit on all of them."""
    vocabulary = Vocabulary.learn(synchronous.MENTION_FEATURES, (e.mentions for e in examples), fewest_notes=2)
    instances = [_instances(example, Columns(example.mentions, knowledge), vocabulary) for example in examples]
    rest = [instance for number, instance in enumerate(instances) if (number + 1) % _TUNING_STRIDE]
    tuning = examples[_TUNING_STRIDE - 1 :: _TUNING_STRIDE]

    def score(c: float) -> float:
        resolver = SynchronousResolver(_fit_svm(rest, vocabulary, c, seed))
        found = conll_score(e.compare(resolver.resolve(Columns(e.mentions, knowledge), _ZERO_MARGIN)) for e in tuning)
        log.info("C = %g scores %.1f on the tuning notes", c, 100 * found)
        return found

    return _fit_svm(instances, vocabulary, max(_CHOICES_OF_C, key=score) if tuning else _CHOICES_OF_C[-1], seed)


def _instances(example: Example, columns: Columns, vocabulary: Vocabulary) -> tuple[sparse.csr_matrix, list[bool]]:
    """One instance for each candidate, with the chains built from gold."""
    stack = Stack(columns, list(synchronous.PAIR_FEATURES))
    entities = example.entities.tolist()
    gold_chains: dict[int, list[int]] = {}
    blocks, owners, answers = [], [], []
    for anaphor, chains, features in stack.comparisons():
        entity = entities[anaphor]
        blocks.append(features)
        owners += [anaphor] * len(chains)
        answers += [entity != NO_CHAIN and entities[chain[0]] == entity for chain in chains]
        stack.join(anaphor, gold_chains.get(entity))
        if entity != NO_CHAIN:
            gold_chains.setdefault(entity, [anaphor])
    alone = _one_hot(vocabulary.encode(example.mentions), vocabulary.size)[owners]
    return sparse.hstack([sparse.csr_matrix(np.vstack(blocks)), alone], format="csr"), answers


def _fit_svm(
    instances: Sequence[tuple[sparse.csr_matrix, list[bool]]], vocabulary: Vocabulary, c: float, seed: int
) -> Weights:
    features = sparse.vstack([block for block, _ in instances], format="csr", dtype=np.float64)
    answers = np.concatenate([answers for _, answers in instances]).astype(bool)
    model = LinearSVC(C=c, dual=False, tol=1e-3, random_state=seed).fit(features, answers)
    chain, mention = np.split(model.coef_[0].astype(np.float32), [-vocabulary.size])
    description = {
        "threshold": _ZERO_MARGIN,
        "C": c,
        "pair_features": list(synchronous.PAIR_FEATURES),
        "vocabulary": vocabulary.values,
    }
    return Weights(description, {"chain": chain, "mention": mention, "bias": model.intercept_[0]})


def _one_hot(rows: Array, size: int) -> sparse.csr_matrix:
    mentions, places = np.nonzero(rows)
    return sparse.csr_matrix(
        (np.ones(len(mentions), np.float32), (mentions, rows[mentions, places])), (len(rows), size)
    )
