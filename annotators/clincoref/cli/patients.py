"""Follow entities through each patient's resolved notes, and write them as tables."""

import argparse
import gc
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from clincoref.patients.settings import Settings

if TYPE_CHECKING:
    from clincoref.patients.rows import Patient

_THRESHOLDS = {
    "threshold": "a join across notes needs",
    "problem_threshold": "a problem's join needs",
    "split_below": "a link between problems within a note needs to be kept",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help="resolved XMI, such as the output folder of run")
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="the folder for mentions.csv and entities.csv")
    parser.add_argument(
        "--format", action="append", choices=["csv", "jsonl", "parquet"], help="may be given several times (csv)"
    )
    add_joining_options(parser)


def add_joining_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--date-order", choices=["mdy", "dmy"], help="how to read 01/02/2024, which is never guessed")
    for name, meaning in _THRESHOLDS.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=float,
            default=getattr(Settings, name),
            metavar="P",
            help=f"the confidence that {meaning} (%(default)s)",
        )
    parser.add_argument("--dictionary", type=Path, metavar="FILE", help="the one that the notes were run with")
    parser.add_argument("--model", type=Path, metavar="FOLDER", help="a scorer for joins, instead of ours")


def main(arguments: argparse.Namespace) -> int:
    from clincoref.patients.tables import write_tables

    reading = Reading(arguments)
    return reading.finish(write_tables(reading.patients(), arguments.output, arguments.format or ["csv"]))


class Reading:
    """The patients that a command's arguments name, and what the user must hear of them afterwards."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        from clincoref.patients.folder import PatientFolder

        # A long record is millions of live objects, which the collector would walk again and again.
        gc.set_threshold(100_000, 2, 5)
        self._failures: dict[str, str] = {}
        settings = Settings(**{field.name: getattr(arguments, field.name) for field in fields(Settings)})
        self._folder = PatientFolder(arguments.input, settings, self._failures.__setitem__)

    def patients(self, progress: bool = True) -> Iterable["Patient"]:
        from tqdm import tqdm

        return tqdm(self._folder, unit="patient", leave=False, disable=None if progress else True)

    def finish(self, counts: Counter[str]) -> int:
        """Only counts are printed, since patients' ids and dates are as private as their notes."""
        for name, cause in sorted(self._failures.items()):
            print(f"failed: {name}: {cause}", file=sys.stderr)
        patients, dates = self._folder.patient_sources, self._folder.date_sources
        if counts:
            if dates["ambiguous"]:
                print(
                    f"warning: notes left undated, since their day and month may be either way round: "
                    f"{dates['ambiguous']:,}. Give --date-order mdy or dmy",
                    file=sys.stderr,
                )
            if patients["none"]:
                print(
                    f"warning: notes with no patient, which stand alone: {patients['none']:,}. A patient is named by "
                    "the note's metadata, or by its folder below INPUT",
                    file=sys.stderr,
                )
            print(_listed({**counts, "failures": len(self._failures)}))
            print(f"notes by where their patient is from: {_listed(patients)}")
            print(f"notes by where their date is from: {_listed(dates)}")
        return 1 if self._failures else 0


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
