"""Notes from a database export in CSV, JSON Lines or Parquet, a row at a time."""

import csv
import hashlib
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from clincoref.errors import ClincorefError, NoteError, SetupError
from clincoref.files import DAMAGED, encoding_of, open_bytes, suffix_of

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet")

_SAMPLE_BYTES = 1 << 20
_LINES_ABOVE_HEADER = 20
_UNDECODED = re.compile("[\udc80-\udcff]")
# All but plain characters, and whatever would make a part of the path empty, hidden or "..".
_UNSAFE = re.compile(r"[^A-Za-z0-9_./-]|(?<![^/])[./]|/\Z")
_LONGEST_NAME = 200


class Row(NamedTuple):
    id: str
    text: str | None
    patient: str = ""
    date: str = ""

    def checked_text(self) -> str:
        if self.text is None:
            raise NoteError("its text is null or not a string")
        if any(_UNDECODED.search(value) for value in (self.id, self.text, self.patient, self.date)):
            raise NoteError("not text in the encoding of the table's first rows; --encoding names the right one")
        return self.text

    def target(self) -> str:
        """Where the note's XMI goes, always below the output folder. Different ids give different names."""
        name = _UNSAFE.sub(lambda unsafe: "%" + unsafe[0].encode(errors="surrogatepass").hex("%").upper(), self.id)
        if len(name) > _LONGEST_NAME:
            name = f"{name[:100]}~{hashlib.sha256(name.encode()).hexdigest()[:32]}"
        return f"{name}.txt.xmi"


class Table(NamedTuple):
    path: Path
    columns: dict[str, str]
    """For some of a Row's fields, the column that holds it. The others go by their own names."""
    encoding: str | None
    longest_line: int

    def check(self) -> None:
        """Raise a SetupError if the table cannot be opened, or lacks a column."""
        try:
            next(self.rows(), None)
        except ClincorefError as error:
            raise SetupError(f"{self.path}: {error}") from None

    def rows(self) -> Iterator[Row | NoteError]:
        """A row that has no id or is malformed gives an error. One that hides where the next begins raises it."""
        read = {".parquet": self._parquet, ".jsonl": self._json, ".ndjson": self._json}
        try:
            yield from read.get(suffix_of(self.path.name), self._csv)()
        except DAMAGED:
            raise NoteError("the gzip data is damaged or cut short") from None
        except UnicodeError:
            raise NoteError("not text in the expected encoding; --encoding names the right one") from None
        except OSError as error:
            raise NoteError(error.strerror or "the file is damaged") from None

    def _csv(self) -> Iterator[Row | NoteError]:
        csv.field_size_limit(min(self.longest_line, 2**31 - 1))
        with self._lines() as lines:
            header, delimiter = self._header(islice(lines, _LINES_ABOVE_HEADER))
            names = self._names(header)
            try:
                for cells in csv.reader(lines, delimiter=delimiter, strict=True):
                    if not any(map(str.strip, cells)):
                        continue
                    if len(cells) < len(header) or any(cells[len(header) :]):
                        yield NoteError(f"it has {len(cells)} cells, and the header {len(header)}")
                    else:
                        yield _row(dict(zip(header, cells, strict=False)), names)
            except csv.Error as error:
                raise NoteError(f"not valid CSV: {error}") from None

    def _header(self, lines: Iterable[str]) -> tuple[list[str], str]:
        """The first line that names the text's column, and the delimiter under which it does."""
        text = self.columns.get("text", "text")
        for line in lines:
            for delimiter in ",;\t|":
                header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                if len(header) > 1 and _key(text) in map(_key, header):
                    while not header[-1].strip():
                        header.pop()
                    return header, delimiter
        raise NoteError(f"no header names the column '{text}' and another; --text-column gives its name")

    def _json(self) -> Iterator[Row | NoteError]:
        with self._lines() as lines:
            names = None
            for line in filter(str.strip, lines):
                try:
                    record = json.loads(line, strict=False)
                    keys = list(record.keys())
                except (ValueError, AttributeError, RecursionError):
                    yield NoteError("not a JSON object")
                else:
                    # Exports leave out a null, so only the first row must have every column.
                    names = self._names(keys, required=names is None)
                    yield _row(record, names)

    def _parquet(self) -> Iterator[Row | NoteError]:
        if not find_spec("pyarrow"):
            raise NoteError("Parquet needs an extra: run `pip install '.[parquet]'` in clincoref's source folder")
        from pyarrow import ArrowException, parquet

        try:
            with parquet.ParquetFile(self.path, buffer_size=_SAMPLE_BYTES, pre_buffer=False) as file:
                names = self._names(file.schema_arrow.names)
                for batch in file.iter_batches(64, columns=list(dict.fromkeys(names.values()))):
                    yield from (_row(record, names) for record in batch.to_pylist())
        except ArrowException:
            raise NoteError("not a Parquet file, or a damaged one") from None

    @contextmanager
    def _lines(self) -> Iterator[Iterator[str]]:
        with open_bytes(self.path) as file:
            sample = file.read(_SAMPLE_BYTES)
            while len(sample) > _SAMPLE_BYTES - 1000 and not sample[-1:].isascii():  # it may end inside a character
                sample = sample[:-2]
            file.seek(0)
            with io.TextIOWrapper(file, self.encoding or encoding_of(sample), "surrogateescape", "") as text:
                lines = map(self._bounded, iter(partial(text.readline, self.longest_line), ""))
                yield chain([next(lines, "").removeprefix("\ufeff")], lines)

    def _bounded(self, line: str) -> str:
        if len(line) == self.longest_line:
            raise NoteError(f"a line has over {self.longest_line:,} characters; --max-characters raises the limit")
        return line

    def _names(self, header: list[str], required: bool = True) -> dict[str, str]:
        """Each field's column, as the table spells it. No message lists the header, which may be a row of notes."""
        names = {}
        for field in Row._fields:
            wanted = self.columns.get(field, field)
            found = [name for name in header if _key(name) == _key(wanted)]
            if found:
                names[field] = found[0]
            if required and len(found) != 1 and (found or field in ("id", "text", *self.columns)):
                count = "more than one" if found else "no"
                raise NoteError(f"it has {count} column '{wanted}'; --{field}-column names the one to read")
        return names


def _key(name: str) -> str:
    return name.strip().casefold()


def _row(record: dict[str, Any], names: dict[str, str]) -> Row | NoteError:
    values = {field: record[name] for field, name in names.items() if record[name] is not None}
    text = values.pop("text", None)
    labels = {field: str(value).strip() for field, value in values.items()}
    if not labels.get("id"):
        return NoteError("it has no id")
    return Row(text=text if isinstance(text, str) else None, **labels)
