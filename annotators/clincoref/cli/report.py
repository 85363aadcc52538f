"""Write pages on which to review resolved notes and patients, or show their chains in the terminal."""

import argparse
from collections import Counter
from pathlib import Path

from clincoref.cli.patients import Reading, add_joining_options
from clincoref.errors import SetupError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help="resolved XMI, such as the output folder of run")
    parser.add_argument(
        "output", type=Path, nargs="?", metavar="OUTPUT", help="the folder for the pages; without it, notes are printed"
    )
    parser.add_argument("--gold", type=Path, help="a labelled corpus in any format, against which errors are marked")
    parser.add_argument("--match", choices=["exact", "head"], default="head", help="how mentions match (%(default)s)")
    add_joining_options(parser)


def main(arguments: argparse.Namespace) -> int:
    from clincoref.corpora.formats import read_corpus
    from clincoref.review.gold import Gold
    from clincoref.review.report import write_report

    if arguments.gold and not arguments.output:
        raise SetupError("--gold marks errors on pages, so it needs an OUTPUT folder")
    reading = Reading(arguments)
    if not arguments.output:
        _print_notes(reading)
        return reading.finish(Counter())
    gold = Gold(read_corpus(arguments.gold), arguments.match) if arguments.gold else None
    status = reading.finish(write_report(reading.patients(), arguments.output, gold))
    print(f"open {arguments.output / 'index.html'}")
    return status


def _print_notes(reading: Reading) -> None:
    from clincoref.review.display import Display, printable

    try:
        for note in (note for patient in reading.patients(progress=False) for note in patient.notes):
            print(f"== {printable(note.name)}")
            Display(note.text, (chain.mentions for chain in note.chains if len(chain.mentions) > 1)).print()
    except BrokenPipeError:  # as after `| head`
        return
