"""Fitting a linear scorer by Newton's method, to the objective of LIBLINEAR's L2-loss SVM or to a softmax.

A markable's own features are the same in the rows of all its candidates. Here they are stored once, which a library's
single matrix cannot do, and which lets a million rows with 600 context values each fit in memory.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from clincoref.coref.weights import Array

_MOST_STEPS = 40
_MOST_INNER_STEPS = 60
# Of the objective: a step that gains less than this ends the search.
_TOLERANCE = 2e-4
_NEGLIGIBLE = 1e-3


class Instances(NamedTuple):
    """A row for each candidate. The weights are those of `candidates`' columns, then of `named`'s, then `numbers`'."""

    candidates: sparse.csr_matrix
    owners: Array
    """Each row's markable, as a row of `named` and of `numbers`."""
    right: Array
    named: sparse.csr_matrix
    numbers: Array

    def margins(self, weights: Array) -> Array:
        widths = np.cumsum([self.candidates.shape[1], self.named.shape[1]])
        candidate, named, numbers = np.split(weights.astype(np.float32), widths)
        return self.candidates @ candidate + (self.named @ named + self.numbers @ numbers)[self.owners]

    def gradient(self, slopes: Array) -> Array:
        """The transpose of `margins`."""
        own = self.by_markable(slopes).astype(np.float32)
        parts = [self.candidates.T @ slopes.astype(np.float32), self.named.T @ own, own @ self.numbers]
        return np.concatenate(parts, dtype=np.float64)

    def by_markable(self, values: Array) -> Array:
        return np.bincount(self.owners, values, len(self.numbers))

    def rows(self, kept: Array) -> "Instances":
        return self._replace(candidates=self.candidates[kept], owners=self.owners[kept], right=self.right[kept])


class Loss(NamedTuple):
    value: float
    slopes: Array
    curvatures: Array
    shares: Array | None = None
    """Where a markable's candidates compete, the probability of each."""


def squared_hinge(instances: Instances, margins: Array) -> Loss:
    signs = np.where(instances.right, np.float32(1), np.float32(-1))
    shortfalls = np.maximum(1 - signs * margins, 0)
    return Loss(float(np.square(shortfalls).sum(dtype=np.float64)), -2 * signs * shortfalls, 2.0 * (shortfalls > 0))


def softmax(instances: Instances, margins: Array) -> Loss:
    """Over a markable's candidates and starting a chain, whose score is 0. Any right candidate will do."""
    odds = np.exp(np.clip(2 * margins, -50, 50), dtype=np.float64)  # a margin is half of the log odds
    totals = 1 + instances.by_markable(odds)
    wanted = instances.by_markable(odds * instances.right)
    wanted[wanted == 0] = 1
    shares = odds / totals[instances.owners]
    slopes = 2 * (shares - odds * instances.right / wanted[instances.owners])
    return Loss(float(np.log(totals / wanted).sum()), slopes, 4 * shares, shares)


def minimise(
    instances: Instances, loss_of: Callable[[Instances, Array], Loss], c: float, prior: Array, weights: Array
) -> Array:
    """From `weights`, find those with the least `c` * loss + |weights - prior|^2 / 2."""

    def objective(trial: Array) -> tuple[float, Loss]:
        loss = loss_of(instances, instances.margins(trial))
        return c * loss.value + float(np.square(trial - prior).sum()) / 2, loss

    value, loss = objective(weights)
    for _ in range(_MOST_STEPS):
        gradient = c * instances.gradient(loss.slopes) + weights - prior
        step = _newton_step(instances, loss, c, gradient)
        for length in 0.5 ** np.arange(12):
            lower, loss = objective(weights + length * step)
            if lower <= value + 0.01 * length * (gradient @ step):
                break
        else:
            break
        weights, gained, value = weights + length * step, value - lower, lower
        if gained <= _TOLERANCE * value:
            break
    return weights


def _newton_step(instances: Instances, loss: Loss, c: float, gradient: Array) -> Array:
    """By conjugate gradients, over the few rows whose loss curves at all."""
    kept = np.flatnonzero(loss.curvatures > _NEGLIGIBLE)
    active, curvatures = instances.rows(kept), c * loss.curvatures[kept]
    shares = None if loss.shares is None else loss.shares[kept]

    def hessian_times(direction: Array) -> Array:
        changes = active.margins(direction)
        if shares is not None:
            changes = changes - active.by_markable(shares * changes)[active.owners]
        return direction + active.gradient(curvatures * changes)

    squared = active._replace(candidates=active.candidates.power(2), numbers=np.square(active.numbers))
    scales = sparse.diags(1 / (1 + 0.01 * squared.gradient(curvatures)))
    hessian = LinearOperator((len(gradient),) * 2, hessian_times, dtype=np.float64)
    return cg(hessian, -gradient, rtol=0.05, maxiter=_MOST_INNER_STEPS, M=scales)[0]
