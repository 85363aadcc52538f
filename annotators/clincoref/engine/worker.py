"""Taking one note from its input file to its output file."""

import errno
import hashlib
import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from clincoref.cas.typesystem import parse_typesystem
from clincoref.engine.descriptor import Descriptor
from clincoref.engine.folders import Job
from clincoref.engine.journal import SCRATCH_NAME
from clincoref.engine.pipeline import Pipeline, Statistics
from clincoref.errors import NoteError, SetupError
from clincoref.files import DAMAGED, decode, open_bytes, unzipped_name, write_atomically

_MOST_BYTES_A_CHARACTER = 4


@dataclass(frozen=True)
class Setup:
    """All that a worker needs, as plain data."""

    descriptor: Descriptor
    typesystem: bytes
    input_folder: Path
    output_folder: Path
    max_characters: int
    max_megabytes: int
    encoding: str | None
    has_text: bool
    fingerprint: bytes


class Outcome(NamedTuple):
    source: str
    target: str
    failure: str = ""
    statistics: Statistics | None = None
    """None if the note failed, or was done already."""
    receipt: str = ""
    """A digest of the pipeline, the input and the output together."""


class Worker:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._pipeline = Pipeline(setup.descriptor, parse_typesystem(setup.typesystem), setup.max_characters)
        if setup.has_text:
            self._pipeline.prepare_for_text()

    def __call__(self, job: Job, earlier_receipt: str) -> Outcome:
        started = perf_counter()
        target = self._setup.output_folder / job.target
        data = json.dumps(job.row).encode() if job.row else self._read(job)
        if earlier_receipt and target.is_file() and self._receipt(data, target.read_bytes()) == earlier_receipt:
            return Outcome(job.source, job.target, receipt=earlier_receipt)
        if row := job.row:
            process = partial(self._pipeline.process_text, row.checked_text(), row.id, row.patient, row.date)
        elif job.is_text:
            name = Path(unzipped_name(job.source)).stem
            process = partial(self._pipeline.process_text, decode(data, self._setup.encoding), name)
        else:
            process = partial(self._pipeline.process_xmi, data)
        read = perf_counter()
        xmi, statistics = process()
        processed = perf_counter()
        try:
            write_atomically(target, xmi, self._setup.output_folder / SCRATCH_NAME)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):  # every other note would fail too
                raise cannot_write(self._setup.output_folder, error) from None
            raise
        receipt = self._receipt(data, xmi)
        statistics.seconds["reading"] += read - started
        statistics.seconds["writing"] += perf_counter() - processed
        return Outcome(job.source, job.target, "", statistics, receipt)

    def _read(self, job: Job) -> bytes:
        """The size is checked first, so that neither a huge file nor a gzip bomb is ever held in memory."""
        path = self._setup.input_folder / job.source
        if not path.is_file():
            raise NoteError("not a regular file")
        limits = [(self._setup.max_megabytes * 10**6, "--max-megabytes", 10**6)]
        if job.is_text:
            limits.append(((self._setup.max_characters + 1) * _MOST_BYTES_A_CHARACTER, "--max-characters", 1))
        limit, option, unit = min(limits)
        try:
            with open_bytes(path) as file:
                file.seek(limit)
                if not file.read(1):
                    file.seek(0)
                    return file.read()
        except DAMAGED:
            raise NoteError("the gzip data is damaged or cut short") from None
        if (size := path.stat().st_size) > limit and job.source == unzipped_name(job.source):
            raise NoteError(
                f"the file has {size:,} bytes, which is over the limit; {option} {-(-size // unit)} admits it"
            )
        raise NoteError(f"the file unpacks to over {limit:,} bytes; {option} raises the limit")

    def _receipt(self, data: bytes, xmi: bytes) -> str:
        digest = hashlib.sha256(self._setup.fingerprint)
        digest.update(data)
        digest.update(xmi)
        return digest.hexdigest()[:32]


def cannot_write(output: Path, error: OSError) -> SetupError:
    return SetupError(f"cannot write to {output}: {error.strerror}. When that is mended, --resume goes on from here")
