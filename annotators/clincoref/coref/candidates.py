"""The earlier mentions that the ranker considers for each mention: a fixed number, however long the note."""

from collections.abc import Iterator

import numpy as np

from clincoref.coref.columns import Columns, Pairs
from clincoref.coref.weights import Array

NOT_A_CANDIDATE = -1

_NEAREST = 6
_MOST_ALIKE = 20
_WINDOW = 300
_BLOCK = 256


def candidate_blocks(columns: Columns) -> Iterator[tuple[Array, Array]]:
    """A column of anaphors and a row of antecedents for each, block by block."""
    for start in range(0, len(columns), _BLOCK):
        anaphors = np.arange(start, min(start + _BLOCK, len(columns)))[:, None]
        window = np.arange(max(start - _WINDOW, 0), anaphors[-1, 0] + 1)
        affinity = _affinity(columns, anaphors, window)
        width = min(_MOST_ALIKE, len(window))
        best = np.argpartition(-affinity, width - 1, axis=1)[:, :width]
        near = np.where(np.take_along_axis(affinity, best, axis=1) > -np.inf, window[best], NOT_A_CANDIDATE)
        antecedents = np.pad(near, ((0, 0), (0, _MOST_ALIKE - width)), constant_values=NOT_A_CANDIDATE)
        # However far back, the last mention with the same head or concept is a candidate.
        for name in ("head", "concepts"):
            last = columns.previous(name)[anaphors]
            antecedents = np.hstack(
                [antecedents, np.where((antecedents == last).any(1)[:, None], NOT_A_CANDIDATE, last)]
            )
        yield anaphors, np.sort(antecedents, axis=1)


def _affinity(columns: Columns, anaphors: Array, window: Array) -> Array:
    """A cheap guess at which pairs are worth scoring."""
    pairs = Pairs(columns, anaphors, window[None, :])
    distance = anaphors - window
    alike = (
        columns.head_vectors[anaphors[:, 0]] @ columns.head_vectors[window].T
        + 0.5 * pairs.same("head")
        + 0.5 * pairs.same("bare_string")
        + 0.5 * (pairs.shared("all_concepts") > 0)
        + 0.3 * (pairs.shared("content_words") > 0)
        + 0.2 * pairs.same("group")
    )
    alike = np.where(pairs.anaphor("is_pronoun"), 0.1 * pairs.antecedent("has_concept"), alike)
    affinity = alike - 0.1 * np.log(np.maximum(distance, 1)) + 10 * (distance <= _NEAREST)
    return np.where(distance > 0, affinity, -np.inf)
