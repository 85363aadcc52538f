"""Which files in a folder tree are notes, and where each one's output goes."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from clincoref.cas.styles import STYLES_NAME
from clincoref.cas.xmi.markup import ROOT
from clincoref.errors import SetupError

TYPESYSTEM_NAME = "TypeSystem.xml"


class Job(NamedTuple):
    """Paths below the input and output folders, as text: there may be millions."""

    source: str
    target: str


@dataclass
class Plan:
    input_folder: Path
    output_folder: Path
    jobs: list[Job] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    """Inputs that cannot be processed, with the cause."""
    skipped: int = 0
    typesystem: Path | None = None


def plan_run(source: Path, output: Path) -> Plan:
    if not source.exists():
        raise SetupError(f"the input {source} does not exist")
    if output.exists() and not output.is_dir():
        raise SetupError(f"the output {output} is a file, not a folder")
    plan = Plan(source if source.is_dir() else source.parent, output)
    plan.typesystem = next((p for p in sorted(plan.input_folder.glob("*.[xX][mM][lL]")) if _is_typesystem(p)), None)
    if plan.input_folder.resolve() == output.resolve():
        raise SetupError(f"the output folder {output} is the input's own folder; input files are never changed")
    # Many file systems ignore letter case.
    owners: dict[str, str] = {TYPESYSTEM_NAME.lower(): "the type system"}
    for name in _files(plan) if source.is_dir() else [source.name]:
        if (target := _target(plan.input_folder, name)) is None:
            plan.skipped += plan.input_folder / name != plan.typesystem
        elif (owner := owners.setdefault(target.lower(), name)) != name:
            plan.refused[name] = f"its output {target} would overwrite that of {owner}"
        else:
            plan.jobs.append(Job(name, target))
    if not (plan.jobs or plan.refused):
        raise SetupError(f"{source} holds no notes: expected .txt, .xmi, or .xml files whose root is XMI")
    if plan.input_folder.resolve().is_relative_to(output.resolve()):
        for job in plan.jobs:
            if (output.resolve() / job.target).is_relative_to(plan.input_folder.resolve()):
                raise SetupError(f"the output of {job.source} would land in the input folder; choose another OUTPUT")
    return plan


def _is_typesystem(path: Path) -> bool:
    return path.name.lower() == TYPESYSTEM_NAME.lower()


def _files(plan: Plan) -> Iterator[str]:
    """In a fixed order, through links but never twice, and leaving out an output folder inside the input."""

    def refuse(error: OSError) -> None:
        plan.refused[os.path.relpath(error.filename, plan.input_folder)] = error.strerror or "unreadable"

    seen = {plan.output_folder.resolve()}
    for folder, subfolders, names in os.walk(plan.input_folder, onerror=refuse, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders.sort()
        below = Path(folder).relative_to(plan.input_folder)
        yield from ((below / name).as_posix() for name in sorted(names) if name != STYLES_NAME)


def _target(folder: Path, name: str) -> str | None:
    path = Path(name)
    suffix = "" if path.name.startswith("._") else path.suffix.lower()  # macOS keeps file metadata under such names
    if suffix == ".xmi":
        return name
    return f"{name}.xmi" if suffix == ".txt" or (suffix == ".xml" and _may_be_xmi(folder / name)) else None


def _may_be_xmi(path: Path) -> bool:
    """A file too broken to tell counts as a note, so that it is listed as failed and not passed over."""
    try:
        with path.open("rb") as file:
            parser = etree.XMLPullParser(["start"], resolve_entities=False, recover=True)
            while block := file.read(4096):
                parser.feed(block)
                for _, root in parser.read_events():
                    return root.tag == ROOT
    except (OSError, etree.XMLSyntaxError):
        pass
    return True
