"""A folder of resolved XMI, read one patient at a time."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from glob import iglob
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import select_unordered
from clincoref.cas.typesystem import load_typesystem
from clincoref.cas.xmi import markup
from clincoref.cas.xmi.reader import Reader
from clincoref.coref.knowledge import Knowledge
from clincoref.coref.weights import DEFAULT_MODEL
from clincoref.errors import NoteError, SetupError, safe_cause
from clincoref.patients.dates import note_date
from clincoref.patients.joining import Joiner
from clincoref.patients.notes import NOTE_TYPES, ResolvedNote, read_note
from clincoref.patients.rows import Patient
from clincoref.patients.scorer import PATIENTS_MODEL, load_scorer
from clincoref.patients.settings import Settings
from clincoref.stages.mention_table import MentionStage
from clincoref.terminology.dictionary import BUILT_IN, Dictionary

_ID_PREFIX = types.PREFIX + "structured.DocumentIdPrefix"
_NOBODY = ("", "UnknownPatient")  # the second is cTAKES'
_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?\s*([ap]m)?", re.IGNORECASE)


class _NoteFile(NamedTuple):
    name: str
    patient: str
    stamp: str
    """Its date and time, as the metadata has them."""

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]


class PatientFolder:
    """Iterating gives each patient, and then each note that has none as a patient with an empty name."""

    def __init__(self, source: Path, settings: Settings, fail: Callable[[str, str], None]) -> None:
        self._root = source if source.is_dir() else source.parent
        self._settings, self._fail = settings, fail
        self._typesystem, self._stage = load_typesystem(), MentionStage()
        knowledge = Knowledge(DEFAULT_MODEL, Dictionary(Path(settings.dictionary or BUILT_IN)).ancestors)
        self._score = load_scorer(Path(settings.model or PATIENTS_MODEL), knowledge)
        self.patient_sources: Counter[str] = Counter()
        self.date_sources: Counter[str] = Counter()
        self._records = self._group([file for name in _note_names(source) if (file := self._try(name, self._scan))])

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[Patient]:
        for name, files in self._records:
            if notes := self._notes(files):
                yield Patient(name, notes, Joiner(self._score, self._stage.persons, self._settings).follow(notes))

    def _group(self, files: list[_NoteFile]) -> list[tuple[str, list[_NoteFile]]]:
        named: dict[str, set[str]] = defaultdict(set)
        for file in files:
            named[file.folder].add(file.patient)
        # A folder whose notes name some other patient is a batch, and does not tell whose the rest are.
        batches = {folder for folder, patients in named.items() if patients - {"", folder}}
        records = defaultdict(list)
        for file in files:
            patient = file.patient or ("" if file.folder in batches else file.folder)
            records[patient].append(file)
            self.patient_sources["metadata" if file.patient else "folder" if patient else "none"] += 1
        alone = [("", [file]) for file in records.pop("", [])]
        return [*sorted(records.items(), key=lambda record: _natural(record[0])), *alone]

    def _notes(self, files: list[_NoteFile]) -> list[ResolvedNote]:
        """In date order. Undated notes go first, where no note that is added later can change their entities."""
        stamps = {file.name: file.stamp for file in files}
        read = (self._try(name, lambda name: self._read(name, stamps[name])) for name in stamps)
        notes = [note for note in read if note]
        self.date_sources.update(note.date.source for note in notes)
        return sorted(notes, key=lambda note: (note.day, _time_of_day(stamps[note.name]), _natural(note.name)))

    def _try(self, name: str, read: Callable[[str], Any]) -> Any:
        """A bad note fails alone."""
        try:
            return read(name)
        except Exception as error:
            cause = safe_cause(error)
        self._fail(name, cause)
        return None

    def _load(self, name: str, type_names: Iterable[str]) -> Cas:
        if not (self._root / name).is_file():
            raise NoteError("not a regular file")
        return Reader(markup.parse((self._root / name).read_bytes())[0], self._typesystem, type_names).cas

    def _scan(self, name: str) -> _NoteFile:
        if name.encode(errors="replace").decode() != name:
            raise NoteError("its name is not valid UTF-8, so no table can hold it")
        cas = self._load(name, [types.METADATA, _ID_PREFIX])
        records = select_unordered(cas, types.METADATA)
        names = [record.patientIdentifier for record in records]
        names += [record.patientID for record in records if (record.patientID or 0) > 0]
        names += [prefix.documentIdPrefix for prefix in select_unordered(cas, _ID_PREFIX)]
        patient = next((who for who in (str(name or "").strip() for name in names) if who not in _NOBODY), "")
        stamps = (getattr(record.sourceData, "sourceOriginalDate", None) for record in records)
        return _NoteFile(name, patient, next(filter(None, stamps), ""))

    def _read(self, name: str, stamp: str) -> ResolvedNote:
        cas = self._load(name, NOTE_TYPES)
        date = note_date(stamp, PurePosixPath(name).name, cas.sofa_string or "", self._settings.date_order)
        return read_note(cas, self._stage, name, date)


def follow_patients(source: str | Path, *, failures: dict[str, str] | None = None, **options: Any) -> Iterator[Patient]:
    """What `clincoref patients` finds, with its options as keywords.

    A note that cannot be read raises NoteError, unless there is a dictionary of `failures` to enter it in.
    """

    def stop(name: str, cause: str) -> None:
        raise NoteError(f"{name}: {cause}")

    return iter(PatientFolder(Path(source), Settings(**options), stop if failures is None else failures.__setitem__))


def _note_names(source: Path) -> list[str]:
    if not source.exists():
        raise SetupError(f"the input {source} does not exist")
    found = iglob("**/*.[xX][mM][iI]", root_dir=source, recursive=True) if source.is_dir() else []  # noqa: PTH207
    # A file that links lead to by several paths is read once, by the shortest.
    names = {(source / name).resolve(): Path(name).as_posix() for name in sorted(found, key=len, reverse=True)}
    if source.is_dir() and not names:
        raise SetupError(f"{source} holds no .xmi files. Make some with `clincoref run`, and give its output")
    return sorted(names.values(), key=_natural) or [source.name]


def _natural(name: str) -> list[str]:
    """So that note2 comes before note10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name]


def _time_of_day(stamp: str) -> tuple[int, ...]:
    if not (match := _TIME_OF_DAY.search(stamp)):
        return ()
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    return (hour % 12 + 12 * (match[4].lower() == "pm") if match[4] else hour), minute, second
