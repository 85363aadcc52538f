"""Features of one mention that are numbers: what it means, and how it stands among the note's other mentions."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from clincoref.coref.columns import Columns
from clincoref.coref.weights import Array

_VECTOR_WIDTH = 40


def _repeats(name: str, columns: Columns) -> Array:
    """Whether an earlier mention has the same value, whether a later one has, and how many have."""
    codes = columns.codes(name)
    count = np.bincount(codes)[codes] * (codes > 0)
    seen, seen_again = columns.previous(name) >= 0, columns.following(name) < len(columns)
    return np.column_stack([seen, seen_again, np.log1p(np.minimum(count, 30)) / 2])


def _variety(name: str, columns: Columns) -> Array:
    """How many values the mentions with this head have: a note with two sides of "mass" has two masses."""
    heads = columns.codes("head")
    return np.log(np.minimum(np.bincount(np.unique(heads << 32 | columns.codes(name)) >> 32)[heads], 10))


def _share(name: str, columns: Columns) -> Array:
    """The share of the mentions with this head of which something is true."""
    heads = columns.codes("head")
    return np.bincount(heads, columns.values(name))[heads] / np.bincount(heads)[heads]


def _place(columns: Columns) -> Array:
    place = np.arange(len(columns))
    return np.column_stack([place / len(columns), np.log1p(np.minimum(place, 200)) / 5])


NUMBER_FEATURES: dict[str, Callable[[Columns], Array]] = {
    "head_vector": lambda columns: 2 * columns.head_vectors[:, :_VECTOR_WIDTH],
    "phrase_vector": lambda columns: 2 * columns.phrase_vectors[:, :_VECTOR_WIDTH],
    "salience": lambda columns: columns.values("salience"),
    "place": _place,
    **{f"repeats_of_{name}": partial(_repeats, name) for name in ("head", "bare_string", "concepts")},
    **{f"variety_of_{name}": partial(_variety, name) for name in ("bare_string", "side", "ordinal", "sites", "labels")},
    **{f"share_{name}": partial(_share, name) for name in ("is_modifier", "is_definite", "plural", "negated")},
}


def number_matrix(columns: Columns, names: Sequence[str]) -> Array:
    return np.column_stack([NUMBER_FEATURES[name](columns) for name in names]).astype(np.float32)
