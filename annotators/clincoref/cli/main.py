"""Coreference resolution for clinical notes."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from clincoref.cli import (
    annotators,
    convert,
    descriptors,
    dictionary,
    evaluate,
    experiments,
    export,
    patients,
    pbj,
    report,
    run,
    serve,
    train,
)
from clincoref.errors import ClincorefError

COMMANDS = {
    "run": run,
    "patients": patients,
    "report": report,
    "serve": serve,
    "pbj": pbj,
    "export": export,
    "convert": convert,
    "train": train,
    "evaluate": evaluate,
    "experiments": experiments,
    "dictionary": dictionary,
    "annotators": annotators,
    "descriptors": descriptors,
}
WRONG_CALL, INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="clincoref", description=__doc__)
    parser.add_argument("--version", action="version", version=f"clincoref {version('clincoref')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    arguments = parser.parse_args(argv)
    # Before numpy loads: idle threads of its own would spin on the cores that workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    log = logging.getLogger("clincoref")
    log.handlers = [logging.StreamHandler(sys.stderr)]
    log.setLevel(logging.INFO)
    try:
        return COMMANDS[arguments.command].main(arguments)
    except ClincorefError as error:
        print(f"clincoref: error: {error}", file=sys.stderr)
        return WRONG_CALL
    except KeyboardInterrupt:
        print("clincoref: interrupted", file=sys.stderr)
        return INTERRUPTED
