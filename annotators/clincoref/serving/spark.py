"""A pipeline over a Spark DataFrame."""

from collections.abc import Mapping
from dataclasses import astuple
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from pyspark.sql import DataFrame, functions

from clincoref.cas import types
from clincoref.cas.plain_chains import chains
from clincoref.cas.typesystem import parse_typesystem, typesystem_xml
from clincoref.cas.xmi import markup
from clincoref.cas.xmi.reader import Reader
from clincoref.engine.pipeline import Pipeline, check_order, read_pipeline
from clincoref.engine.pool import Pool
from clincoref.errors import ClincorefError, SetupError, unknown
from clincoref.files import decode
from clincoref.limits import MAX_CHARACTERS, TIME_LIMIT_SECONDS

_RESULT = "xmi binary, chains array<array<struct<begin:int, end:int, text:string, confidence:double>>>, error string"
_ADDED = ("xmi", "chains", "error")


class Settings(NamedTuple):
    """The pipeline goes by name, since its files lie elsewhere on another machine."""

    pipeline: str
    options: tuple[tuple[str, str], ...]
    typesystem: bytes
    is_xmi: bool
    max_characters: int
    time_limit: float


def annotate(
    notes: DataFrame,
    *,
    text: str | None = None,
    xmi: str | None = None,
    id: str | None = None,
    patient: str | None = None,
    date: str | None = None,
    pipeline: str | Path = "default",
    options: Mapping[str, str] | None = None,
    typesystem: str | Path | None = None,
    max_characters: int = MAX_CHARACTERS,
    time_limit: float = TIME_LIMIT_SECONDS,
) -> DataFrame:
    """`notes` with the columns `xmi`, `chains` and `error`. Name the column that holds either `text` or `xmi`."""
    source = text or xmi
    if not source or (text and xmi):
        raise SetupError("name one column of notes: either text= or xmi=")
    for name in filter(None, (source, id, patient, date)):
        if name not in notes.columns:
            raise SetupError(unknown("column", name, notes.columns))
    if dict(notes.dtypes)[source] not in ("string", "binary"):
        raise SetupError(f"the column '{source}' holds neither strings nor bytes")
    check_order(read_pipeline(pipeline, options).steps)
    declared = typesystem_xml(Path(typesystem) if typesystem else None)
    settings = Settings(str(pipeline), tuple((options or {}).items()), declared, bool(xmi), max_characters, time_limit)
    # Spark may evaluate a deterministic function once for each column that is taken from it.
    process = functions.udf(lambda *row: _process(settings, *row), _RESULT, useArrow=False).asNondeterministic()
    labels = [notes[name].cast("string") if name else functions.lit("") for name in (id, patient, date)]
    results = notes.withColumn("_clincoref", process(notes[source], *labels))
    return results.withColumns({name: results["_clincoref"][name] for name in _ADDED}).drop("_clincoref")


def _process(settings: Settings, note: str | bytes | None, *labels: str | None) -> tuple[Any, Any, str | None]:
    if note is None:
        return None, None, "the note is null"
    try:
        return *_pool(settings).call(note, *(label or "" for label in labels)), None
    except SetupError:
        raise
    except ClincorefError as error:
        return None, None, str(error)


@lru_cache(1)
def _pool(settings: Settings) -> Pool[..., tuple[bytes, list[Any]]]:
    """Kept for the life of Spark's Python worker. As in `run`, a crash or a hang costs one note, not the task."""
    return Pool(partial(SparkWorker, settings), 1, settings.time_limit)


class SparkWorker:
    def __init__(self, settings: Settings) -> None:
        descriptor = read_pipeline(settings.pipeline, dict(settings.options))
        self._pipeline = Pipeline(descriptor, parse_typesystem(settings.typesystem), settings.max_characters)
        self._is_xmi = settings.is_xmi
        if not self._is_xmi:
            self._pipeline.prepare_for_text()

    def __call__(self, note: str | bytes, *labels: str) -> tuple[bytes, list[Any]]:
        if self._is_xmi:
            xmi, _ = self._pipeline.process_xmi(note.encode() if isinstance(note, str) else bytes(note))
        else:
            xmi, _ = self._pipeline.process_text(note if isinstance(note, str) else decode(bytes(note)), *labels)
        cas = Reader(markup.parse(xmi)[0], self._pipeline.typesystem, (types.CHAIN, types.LINK)).cas
        return xmi, [[astuple(mention) for mention in chain.mentions] for chain in chains(cas)]
