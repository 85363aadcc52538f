"""How likely a chain is to be an earlier entity, by a few small networks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit

from clincoref.coref.knowledge import Knowledge
from clincoref.coref.weights import Array, Weights, load_weights
from clincoref.errors import SetupError
from clincoref.files import RESOURCES
from clincoref.patients.features import FEATURES, Candidate, candidate_features

PATIENTS_MODEL = RESOURCES / "models/patients"
WEIGHTS_NAME = "joiner"


class Scorer:
    def __init__(self, weights: Weights, knowledge: Knowledge) -> None:
        self._layers = {name: array.astype(np.float32) for name, array in weights.arrays.items()}
        self._knowledge = knowledge

    def __call__(self, candidates: Sequence[Candidate]) -> Array:
        layers, features = self._layers, candidate_features(candidates, self._knowledge)
        hidden = np.maximum(features @ layers["hidden"] + layers["hidden_bias"], 0)
        return expit(hidden @ layers["score"] + layers["score_bias"])


def load_scorer(model: Path, knowledge: Knowledge) -> Scorer:
    weights = load_weights(model, WEIGHTS_NAME)
    if weights.description["features"] != list(FEATURES):
        raise SetupError(f"{model}: the model was trained on other features than those of this release")
    return Scorer(weights, knowledge)
