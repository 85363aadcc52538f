"""Options that several commands share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from clincoref.limits import MAX_CHARACTERS, TIME_LIMIT_SECONDS

if TYPE_CHECKING:
    from clincoref.engine.descriptor import Descriptor


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def add_pipeline_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-p",
        "--pipeline",
        default="default",
        metavar="NAME_OR_FILE",
        help="default, paper, or a piper or UIMA XML file",
    )
    parser.add_argument(
        "--option", action="append", default=[], metavar="X=VALUE", help="the value for a piper's line `cli NAME=X`"
    )


def add_note_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--typesystem", type=Path, metavar="FILE", help="the type system of the input XMI")
    parser.add_argument(
        "--max-characters", type=positive, default=MAX_CHARACTERS, metavar="N", help="the longest text (%(default)s)"
    )
    parser.add_argument(
        "--time-limit", type=positive, default=TIME_LIMIT_SECONDS, metavar="SECONDS", help="for one note (%(default)s)"
    )


def chosen_pipeline(arguments: argparse.Namespace) -> "Descriptor":
    from clincoref.engine.pipeline import read_pipeline

    return read_pipeline(arguments.pipeline, dict(option.partition("=")[::2] for option in arguments.option))
