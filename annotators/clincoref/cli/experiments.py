"""Rerun the three experiments of Miller et al. 2017 on your corpora, and print their tables."""

import argparse
import logging
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from clincoref.cli.options import add_pipeline_options, chosen_pipeline
from clincoref.cli.train import HOLDS_WORDS

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("train", type=Path, metavar="TRAIN", help="labelled notes to train on, in any format")
    parser.add_argument("test", type=Path, metavar="TEST", help="labelled notes of the same kind")
    parser.add_argument("new_domain", type=Path, metavar="NEW_DOMAIN", help="labelled notes of another kind")
    parser.add_argument("--dev", type=Path, metavar="CORPUS", help="notes on which to choose C (every fifth of TRAIN)")
    parser.add_argument("--match", choices=["exact", "head"], default="exact", help="how mentions match (%(default)s)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the trained models here")
    add_pipeline_options(parser)
    parser.set_defaults(pipeline="paper")


def main(arguments: argparse.Namespace) -> int:
    from clincoref.corpora.formats import read_corpus
    from clincoref.corpora.notes import check_ids_differ
    from clincoref.training.experiments import Corpora, run_experiments
    from clincoref.training.sources import require_labels, without_texts_of, xmi_by_text

    descriptor = chosen_pipeline(arguments)
    paths = [arguments.train, arguments.dev, arguments.test, arguments.new_domain]
    train, dev, test, new_domain = (require_labels(read_corpus(path)) if path else [] for path in paths)
    check_ids_differ(test, "TEST")
    check_ids_differ(new_domain, "NEW_DOMAIN")
    corpora = Corpora(without_texts_of(dev + test + new_domain, train), dev, test, new_domain)
    xmi = xmi_by_text(filter(None, paths))
    with nullcontext(arguments.keep) if arguments.keep else TemporaryDirectory() as folder:
        for table in run_experiments(descriptor, corpora, xmi, Path(folder), arguments.match):
            print(table, end="\n\n", flush=True)
    print(
        f"Scores are F1, by {arguments.match} match and without singletons. p is from the Wilcoxon signed-rank test on "
        "each note's CoNLL score, against the first row. The published scores are on THYME and DeepPhe."
    )
    if arguments.keep:
        log.warning(HOLDS_WORDS)
    return 0
