"""What is to be trained."""

from typing import Literal, NamedTuple

from clincoref.coref.context import Context


class Recipe(NamedTuple):
    """What is None comes from the pipeline's `resolver`, or else from its present model."""

    method: str | None = None
    decoder: str | None = None
    threshold: float | None = None
    features: Literal["published", "all"] | None = None
    context: Context | None = None
    people: Literal["patterns", "learned"] | None = None
    add: bool = False
    """Go on from the present model, instead of starting from nothing."""
