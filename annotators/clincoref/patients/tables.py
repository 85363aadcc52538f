"""Writing rows as CSV, JSON Lines or Parquet, a patient at a time."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from clincoref.errors import SetupError
from clincoref.patients.rows import EntityRow, MentionRow, Patient

Write = Callable[[Sequence[Any]], object]

_TABLES = {"mentions": MentionRow, "entities": EntityRow}
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
_ROW_GROUP = 20_000


def write_tables(patients: Iterable[Patient], output: Path, formats: Iterable[str]) -> Counter[str]:
    """Each file appears whole or not at all. Returns how many patients, notes, mentions and entities there are."""
    formats = sorted(set(formats))
    if "parquet" in formats and not find_spec("pyarrow"):
        raise SetupError("Parquet needs pyarrow: install clincoref with its extra `parquet`")
    counts: Counter[str] = Counter()
    try:
        output.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=output, prefix=".clincoref-") as scratch:
            with ExitStack() as files:
                writers = [
                    (table, files.enter_context(_WRITERS[suffix](Path(scratch, f"{table}.{suffix}"), row)))
                    for table, row in _TABLES.items()
                    for suffix in formats
                ]
                for patient in patients:
                    for table, write in writers:
                        write(getattr(patient, table))
                    counts.update(patients=int(bool(patient.name)), notes=len(patient.notes))
                    counts.update(mentions=len(patient.mentions), entities=len(patient.entities))
            for path in Path(scratch).iterdir():
                path.replace(output / path.name)
    except OSError as error:
        raise SetupError(f"cannot write to {output}: {error.strerror}") from None
    return counts


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


@contextmanager
def _csv(path: Path, row: Any) -> Iterator[Write]:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(row._fields)
        yield lambda rows: writer.writerows(map(_inert, cells) for cells in rows)


@contextmanager
def _json_lines(path: Path, _row: Any) -> Iterator[Write]:
    with path.open("w", encoding="utf-8", newline="") as file:
        yield lambda rows: file.writelines(json.dumps(row._asdict()) + "\n" for row in rows)


@contextmanager
def _parquet(path: Path, row: Any) -> Iterator[Write]:
    import pyarrow
    from pyarrow import parquet

    kinds = {str: "string", int: "int64", float | None: "float64"}
    schema = pyarrow.schema([(name, kinds[hint]) for name, hint in row.__annotations__.items()])
    waiting: list[dict[str, object]] = []

    def write(rows: Sequence[Any], enough: int = _ROW_GROUP) -> None:
        waiting.extend(row._asdict() for row in rows)
        if len(waiting) >= enough:
            writer.write_table(pyarrow.Table.from_pylist(waiting, schema))
            waiting.clear()

    with parquet.ParquetWriter(path, schema) as writer:
        yield write
        write([], enough=1)


_WRITERS = {"csv": _csv, "jsonl": _json_lines, "parquet": _parquet}
