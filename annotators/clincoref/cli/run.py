"""Resolve coreference in a file, a table or a folder tree of notes, and write XMI."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from clincoref.cli.options import add_note_options, add_pipeline_options, chosen_pipeline, positive
from clincoref.limits import MAX_MEGABYTES

if TYPE_CHECKING:
    from clincoref.engine.runner import Summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help="text, XMI, a table of notes, or a folder tree")
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="the folder to write XMI and TypeSystem.xml to")
    add_pipeline_options(parser)
    parser.add_argument("--workers", type=positive, metavar="N", help="processes (one a core, if notes are many)")
    parser.add_argument("--resume", action="store_true", help="keep each output whose note and pipeline are unchanged")
    add_note_options(parser)
    parser.add_argument(
        "--max-megabytes", type=positive, default=MAX_MEGABYTES, metavar="N", help="the largest file (%(default)s)"
    )
    parser.add_argument("--encoding", metavar="NAME", help="of text that is not UTF-8, UTF-16 or Windows-1252")
    tables = parser.add_argument_group("columns of a CSV, JSON Lines or Parquet table")
    for column, default in (("id", "id"), ("text", "text"), ("patient", "patient, if any"), ("date", "date, if any")):
        tables.add_argument(f"--{column}-column", metavar="NAME", help=f"({default})")


def main(arguments: argparse.Namespace) -> int:
    from clincoref.engine.runner import run_folder

    summary = run_folder(
        chosen_pipeline(arguments),
        arguments.input,
        arguments.output,
        workers=arguments.workers,
        typesystem=arguments.typesystem,
        resume=arguments.resume,
        max_characters=arguments.max_characters,
        max_megabytes=arguments.max_megabytes,
        time_limit=arguments.time_limit,
        encoding=arguments.encoding,
        id_column=arguments.id_column,
        text_column=arguments.text_column,
        patient_column=arguments.patient_column,
        date_column=arguments.date_column,
        progress=True,
    )
    for name, cause in sorted(summary.failures.items()):
        print(f"failed: {name}: {cause}", file=sys.stderr)
    if summary.undeclared:
        print(
            f"warning: the type system does not declare {', '.join(sorted(summary.undeclared))}. They are passed "
            "through untouched. For the output's TypeSystem.xml to cover them, give the site's type system with "
            "--typesystem FILE, or put it in the input folder as TypeSystem.xml.",
            file=sys.stderr,
        )
    print("\n".join(_lines(summary)))
    return 1 if summary.failures else 0


def _lines(summary: "Summary") -> Iterator[str]:
    from clincoref.cas.types import short

    yield ", ".join(map(_count, (summary.notes, summary.chains, len(summary.failures)), ("note", "chain", "failure")))
    if summary.resumed:
        yield f"kept from an earlier run: {_count(summary.resumed, 'note')}"
    if summary.skipped:
        yield f"skipped: {_count(summary.skipped, 'file')} (hidden, or neither text nor XMI)"
    if summary.without_text:
        notes = _count(summary.without_text, "note")
        yield f"passed through: {notes} with no text in the view; `set AeViews=NAME` in a piper chooses another"
    if summary.replaced:
        yield "replaced in the input: " + ", ".join(f"{n:,} {short(t)}" for t, n in sorted(summary.replaced.items()))
    if summary.replaced_characters:
        yield f"replaced by spaces: {_count(summary.replaced_characters, 'character')} that XML 1.0 forbids"
    effort = f"{summary.elapsed:.1f} s with {_count(summary.workers, 'worker')}, start-up included"
    yield f"{_count(summary.tokens, 'token')} in {effort}: {summary.tokens / summary.elapsed:,.0f} tokens/s"
    if summary.seconds:
        yield ", ".join(f"{part} {seconds:.2f} s" for part, seconds in summary.seconds.items())


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
