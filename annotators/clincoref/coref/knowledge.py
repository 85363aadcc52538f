"""What the resolver knows of words and concepts before it sees a note."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from clincoref.coref.mention import Mention
from clincoref.coref.weights import Array, load_weights

GROUPS = ("disorder", "finding", "procedure", "drug", "anatomy", "device", "lab")


class Knowledge:
    def __init__(self, model: Path, ancestors: Callable[[str], frozenset[str]]) -> None:
        self.ancestors = ancestors
        description, arrays = load_weights(model, "words")
        self.version: str = description["version"]
        self._rows = {word: row for row, word in enumerate(description["words"], 1)}
        self._contexts = {context: row for row, context in enumerate(description["contexts"], 1)}
        # Row 0 is all zeros, for what is unknown.
        self._vectors = np.pad(unit_length(arrays["vectors"].astype(np.float32)), ((1, 0), (0, 0)))
        self._preferences = np.pad(arrays["preferences"], ((1, 0), (0, 0)))

    def vectors(self, words: Iterable[str]) -> Array:
        """Of unit length. The dimensions come in order of importance, so the first few can stand for all."""
        return self._vectors[[self._rows.get(word, 0) for word in words]]

    def preferences(self, mentions: Iterable[Mention]) -> Array:
        """For each mention, P(semantic group | governing verb and relation), in the order of GROUPS."""
        return self._preferences[[self._contexts.get(verb_context(mention), 0) for mention in mentions]]


def verb_context(mention: Mention) -> str:
    governed_by_verb = mention.governor >= 0 and mention.words.tag[mention.governor].startswith("VB")
    return f"{mention.governor_lemma} {mention.label}" if governed_by_verb else ""


def unit_length(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)


def quantised(vectors: Array) -> Array:
    """The form in which vectors are stored: only their directions matter, so a byte a dimension is enough."""
    return np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
