"""Train a model on labelled notes, on raw notes, or on both, and write it to a folder."""

import argparse
import logging
from pathlib import Path

from clincoref.cli.options import add_pipeline_options, chosen_pipeline
from clincoref.errors import SetupError

HOLDS_WORDS = "warning: a model holds words from the notes that it was trained on. Guard it as you guard them"

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    paths = {"nargs": "+", "type": Path, "default": [], "metavar": "CORPUS"}
    parser.add_argument("corpus", nargs="*", type=Path, metavar="CORPUS", help="labelled notes, in any format")
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="the folder to write the model to")
    add_pipeline_options(parser)
    parser.add_argument("--add", action="store_true", help="go on from the pipeline's model, not from nothing")
    for name, purpose in (
        ("--dev", "labelled notes on which to choose C and the threshold (every fifth of CORPUS)"),
        ("--text", "raw notes, for word vectors and verb preferences"),
        ("--hold-out", "leave out all that overlaps these notes"),
    ):
        parser.add_argument(name, help=purpose, **paths)  # type: ignore[arg-type]
    parser.add_argument(
        "--words", type=Path, metavar="MODEL", help="the model to take word vectors from (the pipeline's)"
    )
    parser.add_argument("--retrofit", action="store_true", help="move the vectors towards the dictionary's synonyms")
    parser.add_argument("--method", help="the resolver family (the pipeline's)")
    parser.add_argument("--threshold", type=float, metavar="0..1", help="fix it instead of choosing it")
    parser.add_argument("--features", choices=["published", "all"], help="of a linear method (the model's, or all)")
    parser.add_argument(
        "--context", choices=["none", "words", "tags", "vectors"], help="of a linear method (the model's, or words)"
    )
    parser.add_argument(
        "--people", choices=["patterns", "learned"], help="how people are chained (learned, if the patterns do badly)"
    )
    parser.add_argument("--typesystem", type=Path, metavar="FILE", help="the type system of a corpus in XMI")
    parser.add_argument("--seed", type=int, default=0, help="(%(default)s)")


def main(arguments: argparse.Namespace) -> int:
    _check(arguments)
    from clincoref.cas.typesystem import load_typesystem
    from clincoref.coref.weights import load_weights
    from clincoref.corpora.overlap import read_without
    from clincoref.training.folder import PIPER, staged
    from clincoref.training.model import Trainer
    from clincoref.training.recipe import Recipe
    from clincoref.training.sources import without_texts_of, xmi_by_text

    with staged(arguments.output) as folder:
        trainer = Trainer(chosen_pipeline(arguments), arguments.seed, load_typesystem(arguments.typesystem))
        recipe = Recipe(**{name: value for name, value in vars(arguments).items() if name in Recipe._fields})
        recipe = trainer.complete(recipe) if arguments.corpus else recipe
        notes, raw = (read_without(p, arguments.hold_out) if p else [] for p in (arguments.corpus, arguments.text))
        dev = read_without(arguments.dev, []) if arguments.dev else []
        if (arguments.corpus and not notes) or (arguments.text and not raw):
            raise SetupError("every note overlaps a held-out one")
        xmi = xmi_by_text(arguments.corpus + arguments.dev)
        examples = trainer.examples(without_texts_of(dev, notes), xmi) if notes else []
        # Weights that are kept can read only the space of the vectors that they were trained with.
        afresh = raw and notes and not arguments.add and not arguments.words
        known = None if afresh else load_weights(arguments.words or trainer.present, "words")
        words = trainer.words([note.text for note in raw], known, arguments.retrofit)
        if notes:
            trainer.fit(folder, examples, recipe, trainer.examples(dev, xmi) if dev else [], words)
        else:
            trainer.copy(folder, words)
    log.warning(HOLDS_WORDS)
    print(f"To use it: clincoref run INPUT OUTPUT --pipeline {arguments.output / PIPER}")
    return 0


def _check(arguments: argparse.Namespace) -> None:
    if arguments.seed < 0:
        raise SetupError("--seed takes a whole number from 0")
    if arguments.words and arguments.add:
        raise SetupError("a model that is added to keeps its own word vectors, so --add cannot go with --words")
    if not arguments.corpus:
        if not (arguments.text or arguments.retrofit):
            raise SetupError("name a labelled CORPUS and then the OUTPUT folder, or give raw notes with --text")
        for name in ("dev", "words", "method", "threshold", "features", "context", "people"):
            if getattr(arguments, name) not in (None, []):
                raise SetupError(f"--{name} needs a labelled CORPUS")
