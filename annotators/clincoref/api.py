"""The Python interface: load a pipeline, pass it text or a CAS, read the chains."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cassis import Cas

from clincoref.cas.typesystem import load_typesystem
from clincoref.coref.links import Verdict
from clincoref.engine.pipeline import Pipeline, read_pipeline
from clincoref.engine.runner import Summary, run_folder
from clincoref.errors import SetupError
from clincoref.limits import MAX_CHARACTERS


def load(
    pipeline: str | Path = "default",
    *,
    typesystem: str | Path | None = None,
    options: Mapping[str, str] | None = None,
    max_characters: int = MAX_CHARACTERS,
) -> Pipeline:
    """A shipped pipeline by name, or a piper or UIMA XML file. `typesystem` is that of the XMI it will be given."""
    return Pipeline(read_pipeline(pipeline, options), load_typesystem(typesystem), max_characters)


def explain(pipeline: Pipeline, cas: Cas, first: tuple[int, int], second: tuple[int, int]) -> Verdict:
    """Why the pipeline that resolved a CAS did, or did not, link the markables with these two spans."""
    from clincoref.stages.resolver import Resolver

    for annotator in pipeline.annotators:
        if isinstance(annotator, Resolver):
            return annotator.explain(cas, first, second)
    raise SetupError("the pipeline has no `resolver`")


def run(source: str | Path, output: str | Path, pipeline: str | Path = "default", **settings: Any) -> Summary:
    """What `clincoref run` does, with its options as keywords. It spawns processes, so guard the script's main."""
    descriptor = read_pipeline(pipeline, settings.pop("options", None))
    if settings.get("typesystem"):
        settings["typesystem"] = Path(settings["typesystem"])
    return run_folder(descriptor, Path(source), Path(output), **settings)
