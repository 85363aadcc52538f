"""Coreference resolution for clinical notes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clincoref.errors import ClincorefError, NoteError, SetupError

if TYPE_CHECKING:
    from clincoref.api import explain, load, run
    from clincoref.cas.plain_chains import Chain, ChainMention, chains
    from clincoref.cas.typesystem import load_typesystem
    from clincoref.engine.annotator import Annotator
    from clincoref.engine.parameters import parameter
    from clincoref.engine.pipeline import Pipeline
    from clincoref.patients.folder import follow_patients
    from clincoref.review.display import display

__all__ = [
    "Annotator",
    "Chain",
    "ChainMention",
    "ClincorefError",
    "NoteError",
    "Pipeline",
    "SetupError",
    "chains",
    "display",
    "explain",
    "follow_patients",
    "load",
    "load_typesystem",
    "parameter",
    "run",
]
_HOMES = {
    "Annotator": "engine.annotator",
    "parameter": "engine.annotator",
    **dict.fromkeys(("Chain", "ChainMention", "chains"), "cas.plain_chains"),
    "display": "review.display",
    "follow_patients": "patients.folder",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `clincoref --help` need not load numpy and cassis."""
    if name not in __all__:
        raise AttributeError(f"module 'clincoref' has no attribute '{name}'")
    return getattr(import_module(f"clincoref.{_HOMES.get(name, 'api')}"), name)
