"""Taking one note from its input file to its output file."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from clincoref.cas.typesystem import parse_typesystem
from clincoref.engine.descriptor import Descriptor
from clincoref.engine.folders import Job
from clincoref.engine.pipeline import Pipeline, Statistics
from clincoref.errors import NoteError
from clincoref.files import decode, write_atomically


@dataclass(frozen=True)
class Setup:
    """All that a worker needs, as plain data."""

    descriptor: Descriptor
    typesystem: bytes
    input_folder: Path
    output_folder: Path
    max_characters: int
    max_megabytes: int
    fingerprint: bytes


class Outcome(NamedTuple):
    job: Job
    failure: str = ""
    statistics: Statistics | None = None
    """None if the note failed, or was done already."""
    receipt: str = ""
    """A digest of the pipeline, the input and the output together."""


class Worker:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._pipeline = Pipeline(setup.descriptor, parse_typesystem(setup.typesystem), setup.max_characters)

    def __call__(self, job: Job, earlier_receipt: str) -> Outcome:
        started = perf_counter()
        source, target = self._setup.input_folder / job.source, self._setup.output_folder / job.target
        if not source.is_file():
            raise NoteError("not a regular file")
        if (megabytes := -(-source.stat().st_size // 10**6)) > self._setup.max_megabytes:
            limit = self._setup.max_megabytes
            raise NoteError(f"the file is over the limit of {limit} MB; --max-megabytes {megabytes} admits it")
        data = source.read_bytes()
        if earlier_receipt and target.is_file() and self._receipt(data, target.read_bytes()) == earlier_receipt:
            return Outcome(job, receipt=earlier_receipt)
        text = decode(data) if source.suffix.lower() == ".txt" else None
        read = perf_counter()
        xmi, statistics = (
            self._pipeline.process_xmi(data) if text is None else self._pipeline.process_text(text, source.stem)
        )
        processed = perf_counter()
        write_atomically(target, xmi)
        receipt = self._receipt(data, xmi)
        statistics.seconds["reading"] += read - started
        statistics.seconds["writing"] += perf_counter() - processed
        return Outcome(job, "", statistics, receipt)

    def _receipt(self, data: bytes, xmi: bytes) -> str:
        digest = hashlib.sha256(self._setup.fingerprint)
        digest.update(data)
        digest.update(xmi)
        return digest.hexdigest()[:32]
