"""The record of finished notes in an output folder, from which a run can resume."""

import hashlib
import inspect
import json
from contextlib import AbstractContextManager, suppress
from importlib.metadata import version
from pathlib import Path

from clincoref.engine.descriptor import Descriptor
from clincoref.files import RESOURCES, write_atomically

JOURNAL_NAME = ".clincoref-journal"
SCRATCH_NAME = ".clincoref-partial"


def read_journal(folder: Path) -> dict[str, str]:
    """The receipt of each finished note, by its output's name."""
    receipts = {}
    with suppress(FileNotFoundError), (folder / JOURNAL_NAME).open(encoding="ascii", errors="replace") as lines:
        for line in lines:
            with suppress(ValueError, TypeError):  # a line cut short by a crash only costs that note
                target, receipt = json.loads(line)
                receipts[target] = receipt
    return {target: receipt for target, receipt in receipts.items() if receipt}


class Journal(AbstractContextManager["Journal"]):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = (folder / JOURNAL_NAME).open("a", buffering=1, encoding="ascii")
        self._file.write("\n")

    def record(self, target: str, receipt: str) -> None:
        """An empty receipt withdraws an earlier one."""
        self._file.write(_line(target, receipt))

    def compact(self) -> None:
        """One line a note, in order, so that the folder's bytes do not depend on how the run went."""
        self._file.close()
        lines = [_line(*entry) for entry in sorted(read_journal(self._folder).items())]
        write_atomically(self._folder / JOURNAL_NAME, "".join(lines).encode(), self._folder / SCRATCH_NAME)

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # a full disk has been reported already
            self._file.close()


def _line(target: str, receipt: str) -> str:
    return json.dumps([target, receipt]) + "\n"


def fingerprint(descriptor: Descriptor, typesystem: bytes, encoding: str | None) -> bytes:
    """A digest of all that decides the output besides the note: code, parameters, and the files that they name."""
    digest = hashlib.sha256(repr((version("clincoref"), descriptor.environment, encoding)).encode() + typesystem)
    files = set(RESOURCES.parent.rglob("*.py"))
    for step in descriptor.steps:
        parameters = step.annotator.parameters()
        values = {name: step.values.get(name, declared.default) for name, declared in parameters.items()}
        spelled = {name: parameters[name].spell(value) for name, value in values.items() if value is not None}
        digest.update(repr((step.name, step.views, spelled)).encode())
        files.add(Path(inspect.getfile(step.annotator)))
        for path in (value for value in values.values() if isinstance(value, Path)):
            files.update(filter(Path.is_file, path.rglob("*") if path.is_dir() else [path]))
    for content in sorted(map(_digest_of, files)):
        digest.update(content)
    return digest.digest()


def _digest_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
