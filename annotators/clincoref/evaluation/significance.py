"""How sure a score is, and whether two systems differ."""

from typing import NamedTuple

import numpy as np

from clincoref.errors import SetupError
from clincoref.evaluation.metrics import METRICS, divide
from clincoref.evaluation.scoring import Evaluation

RESAMPLES = 1000


class Difference(NamedTuple):
    p: float
    """Two-sided."""
    better: int
    """The number of notes on which the first system scores higher."""
    worse: int
    tied: int


def intervals(evaluation: Evaluation, seed: int = 0) -> dict[str, tuple[float, float]]:
    """The 95% percentile bootstrap interval of each F1, from resampling the notes."""
    counts, chance = evaluation.counts, np.random.default_rng(seed)
    draws = (
        np.bincount(chance.integers(len(counts), size=len(counts)), minlength=len(counts)) for _ in range(RESAMPLES)
    )
    f1 = divide(np.array([np.tensordot(times, counts, 1) for times in draws]))[..., 2]
    return dict(zip(METRICS, map(tuple, np.percentile(f1, [2.5, 97.5], axis=0).T.tolist()), strict=True))


def wilcoxon(first: Evaluation, second: Evaluation, metric: str = "conll") -> Difference:
    """The signed-rank test on each note's F1. Tied notes are left out of it."""
    from scipy import stats  # slow to import, and seldom needed

    these, those = first.by_note(), second.by_note()
    if these.keys() != those.keys():
        raise SetupError("the two systems were scored on different notes, so they cannot be compared")
    # Rounded, or the order of a sum would break ties.
    gaps = np.round([these[note][metric].f1 - those[note][metric].f1 for note in these], 12)
    p = float(stats.wilcoxon(gaps[gaps != 0]).pvalue) if gaps.any() else 1.0
    return Difference(p, int((gaps > 0).sum()), int((gaps < 0).sum()), int((gaps == 0).sum()))
