"""Which files in a folder tree are notes, and where each one's output goes."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from clincoref.cas.styles import STYLES_NAME
from clincoref.cas.xmi.markup import ROOT
from clincoref.engine.journal import JOURNAL_NAME
from clincoref.engine.tables import TABLE_SUFFIXES, Row
from clincoref.errors import SetupError
from clincoref.files import DAMAGED, open_bytes, suffix_of, unzipped_name

TYPESYSTEM_NAME = "TypeSystem.xml"

_TEXT_SUFFIXES = (".txt", "")


class Job(NamedTuple):
    """Paths below the input and output folders, as text: there may be millions."""

    source: str
    target: str
    row: Row | None = None
    """A note from a table travels with its job."""

    @property
    def is_text(self) -> bool:
        return self.row is not None or suffix_of(self.source) in _TEXT_SUFFIXES


@dataclass
class Plan:
    input_folder: Path
    output_folder: Path
    jobs: list[Job] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    """Inputs that cannot be processed, with the cause."""
    skipped: int = 0
    typesystem: Path | None = None

    def __post_init__(self) -> None:
        self._owners: dict[str, str] = {}
        source, output = self.input_folder.resolve(), self.output_folder.resolve()
        self._forbidden = f"{source.relative_to(output).as_posix().lower()}/" if output in source.parents else "/"

    def claim(self, job: Job) -> bool:
        """Reserve a job's output, or refuse the job."""
        key = job.target.lower()  # many file systems ignore letter case
        if key.startswith(self._forbidden):
            raise SetupError(f"the output of {job.source} would land in the input folder; choose another OUTPUT")
        if (owner := self._owners.setdefault(key, job.source)) != job.source:
            output = "id gives an output that" if job.row else f"output {job.target}"
            self.refused[job.source] = f"its {output} would overwrite that of {owner}"
        return owner == job.source


def plan_run(source: Path, output: Path, tables: bool = False) -> Plan:
    """A table is read if it is `source` itself. One in a folder may be anything, and is read only with `tables`."""
    if not source.exists():
        raise SetupError(f"the input {source} does not exist")
    if output.exists() and not output.is_dir():
        raise SetupError(f"the output {output} is a file, not a folder")
    plan = Plan(source if source.is_dir() else source.parent, output)
    plan.typesystem = next((p for p in sorted(plan.input_folder.glob("*.[xX][mM][lL]")) if _is_typesystem(p)), None)
    if plan.input_folder.resolve() == output.resolve():
        raise SetupError(f"the output folder {output} is the input's own folder; input files are never changed")
    for name in _files(plan) if source.is_dir() else [source.name]:
        if suffix_of(name) in TABLE_SUFFIXES and (tables or not source.is_dir()):
            plan.tables.append(name)
        elif (target := _target(plan.input_folder, name)) is None:
            plan.skipped += plan.input_folder / name != plan.typesystem
        elif _links_into(plan.input_folder / name, output):
            plan.refused[name] = "it is a link into the output folder, where it could be overwritten"
        elif plan.claim(job := Job(name, target)):
            plan.jobs.append(job)
    if not (plan.jobs or plan.tables or plan.refused):
        raise SetupError(
            f"{source} holds no notes: expected .txt, .xmi, .xml whose root is XMI, or files with no extension. "
            "For CSV, JSON Lines or Parquet files in a folder, give --text-column"
        )
    return plan


def _is_typesystem(path: Path) -> bool:
    return path.name.lower() == TYPESYSTEM_NAME.lower()


def _links_into(path: Path, folder: Path) -> bool:
    return path.is_symlink() and Path(os.path.realpath(path)).is_relative_to(folder.resolve())


def _files(plan: Plan) -> Iterator[str]:
    """In a fixed order, through links but never twice, without hidden files or an output folder inside the input."""

    def refuse(error: OSError) -> None:
        plan.refused[os.path.relpath(error.filename, plan.input_folder)] = error.strerror or "unreadable"

    def visible(names: list[str]) -> list[str]:
        # _SUCCESS marks the end of a Spark or Hadoop export.
        shown = sorted(name for name in names if not name.startswith(".") and name != "_SUCCESS")
        plan.skipped += len(names) - len(shown) - (STYLES_NAME in names) - (JOURNAL_NAME in names)
        return shown

    seen = {plan.output_folder.resolve()}
    for folder, subfolders, names in os.walk(plan.input_folder, onerror=refuse, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = visible(subfolders)
        below = Path(folder).relative_to(plan.input_folder)
        if (plan.output_folder / below).resolve() == real:
            raise SetupError(f"{plan.output_folder / below} and {folder} are one folder; input files are never changed")
        yield from ((below / name).as_posix() for name in visible(names))


def _target(folder: Path, name: str) -> str | None:
    suffix = suffix_of(name)
    if suffix == ".xmi":
        return unzipped_name(name)
    is_note = suffix in _TEXT_SUFFIXES or (suffix == ".xml" and _may_be_xmi(folder / name))
    return f"{unzipped_name(name)}.xmi" if is_note else None


def _may_be_xmi(path: Path) -> bool:
    """A file too broken to tell counts as a note, so that it is listed as failed and not passed over."""
    if not path.is_file():
        return True
    try:
        with open_bytes(path) as file:
            parser = etree.XMLPullParser(["start"], resolve_entities=False, recover=True)
            for _ in range(256):
                parser.feed(file.read(4096))
                for _, root in parser.read_events():
                    return root.tag == ROOT
    except (OSError, etree.XMLSyntaxError, *DAMAGED):
        pass
    return True
