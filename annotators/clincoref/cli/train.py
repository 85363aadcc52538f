"""Train salience and the resolver on labelled notes, and write a model folder."""

import argparse
import sys
from pathlib import Path

from clincoref.cli.options import add_pipeline_options, chosen_pipeline
from clincoref.errors import SetupError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", type=Path, metavar="CORPUS", help="labelled notes in JSON Lines")
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="the folder to write the model to")
    add_pipeline_options(parser)
    parser.add_argument("--method", choices=["network", "synchronous"], help="(that of the pipeline's model)")
    parser.add_argument(
        "--text", nargs="+", type=Path, default=[], metavar="FILE", help="raw notes in JSON Lines, for new word vectors"
    )
    parser.add_argument(
        "--hold-out", nargs="+", type=Path, default=[], metavar="FILE", help="leave out all that overlaps these notes"
    )
    parser.add_argument("--seed", type=int, default=0, help="(%(default)s)")


def main(arguments: argparse.Namespace) -> int:
    if arguments.output.is_file():
        raise SetupError(f"the last argument, {arguments.output}, must be a folder for the model, but it is a file")
    from clincoref.corpora.overlap import read_without
    from clincoref.training.model import Trainer

    trainer = Trainer(chosen_pipeline(arguments), arguments.seed)
    notes = read_without(arguments.corpus, arguments.hold_out)
    raw = read_without(arguments.text, arguments.hold_out) if arguments.text else []
    trainer.train(notes, [note.text for note in raw], arguments.output, arguments.method)
    print("The model holds words from the notes it was trained on. Guard it as you guard them.", file=sys.stderr)
    print(f"To use it: clincoref run INPUT OUTPUT --pipeline {arguments.output / 'pipeline.piper'}")
    return 0
