"""Salience: the probability that a markable is in a chain, by logistic regression."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from clincoref.coref.mention import Mention
from clincoref.coref.mention_features import MENTION_FEATURES, Vocabulary
from clincoref.coref.weights import load_weights, require_features

# After Recasens et al. 2013, with the semantic group and the place in the note.
FEATURES = (
    *("form", "plural", "determiner", "has_number", "modifier_count", "sentence_edge", "sentence_third", "role"),
    *("negated_form", "modal_form", "attitude_form", "negated_determiner", "negated_modifier_count"),
    *("in_header", "paragraph_third", "group"),
)


class SalienceModel:
    def __init__(self, folder: Path) -> None:
        description, arrays = load_weights(folder, "salience")
        require_features(folder, description["vocabulary"], MENTION_FEATURES)
        self.version: str = description["version"]
        self._vocabulary = Vocabulary(description["vocabulary"])
        self._weights, self._bias = arrays["weights"], arrays["bias"]

    def predict(self, mentions: Sequence[Mention]) -> list[float]:
        if not mentions:
            return []
        scores = self._weights[self._vocabulary.encode(mentions)].sum(axis=1) + self._bias
        return [round(value, 4) for value in (1 / (1 + np.exp(-scores))).tolist()]
