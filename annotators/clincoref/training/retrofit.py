"""Retrofitting (Faruqui et al. 2015): each word's vector moves towards those of its relatives in the dictionary."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from clincoref.coref.knowledge import quantised, unit_length
from clincoref.coref.weights import Array
from clincoref.terminology.dictionary import Dictionary
from clincoref.terminology.words import key_of

_ROUNDS = 10
# How hard a word's synonyms, and its nearest broader words, pull on it. Its own first vector pulls with 1.
_SYNONYMS = 1.0
_BROADER = 0.3


def retrofit(words: Sequence[str], vectors: Array, dictionary: Dictionary) -> Array:
    """Vectors in the stored form, a row for each word. A word that has no relative among `words` keeps its own."""
    concepts = [{concept.id for concept in dictionary.entry(key_of(word)).concepts} for word in words]
    rows_of: dict[str, set[int]] = defaultdict(set)
    for row, own in enumerate(concepts):
        for concept in own:
            rows_of[concept].add(row)

    pulls = sparse.lil_matrix((len(words), len(words)), dtype=np.float32)
    for row, own in enumerate(concepts):
        broader = {above for concept in own for above in dictionary.ancestors(concept) if above in rows_of}
        nearest = broader.difference(*map(dictionary.ancestors, broader))
        for related, strength in ((nearest, _BROADER), (own, _SYNONYMS)):
            if others := sorted({other for concept in related for other in rows_of[concept]} - {row}):
                pulls[row, others] = strength / len(others)

    pulls = pulls.tocsr()
    first = moved = unit_length(vectors.astype(np.float32))
    for _ in range(_ROUNDS):
        moved = unit_length(first + pulls @ moved)
    return quantised(moved)
