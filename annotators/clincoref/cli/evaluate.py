"""Score a system's chains against gold ones, or one labelling against another."""

import argparse
import json
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", type=Path, metavar="GOLD", help="a labelled corpus: a file or a folder, in any format")
    parser.add_argument("system", type=Path, metavar="SYSTEM", help="the same notes, such as the output folder of run")
    parser.add_argument("--json", action="store_true", help="print JSON, with scores as fractions")
    parser.add_argument("--match", choices=["exact", "head"], default="exact", help="how mentions match (%(default)s)")
    parser.add_argument("--singletons", action="store_true", help="also score mentions that are in no chain")
    parser.add_argument(
        "--unpaired",
        choices=["refuse", "skip", "empty"],
        default="refuse",
        help="notes on one side only: stop, leave them out, or score those that SYSTEM lacks as empty (%(default)s)",
    )
    parser.add_argument("--by-note", action="store_true", help="also give each note's scores")
    parser.add_argument("--list-errors", action="store_true", help="also give each error's class and offsets")
    parser.add_argument("--against", type=Path, metavar="OTHER", help="a second system, for the Wilcoxon test")


def main(arguments: argparse.Namespace) -> int:
    from clincoref.corpora.formats import read_corpus
    from clincoref.corpora.notes import count_flaws
    from clincoref.evaluation.scoring import evaluate
    from clincoref.evaluation.summary import as_text, summarise

    gold, system = read_corpus(arguments.gold), read_corpus(arguments.system)
    settings = {"match": arguments.match, "singletons": arguments.singletons, "unpaired": arguments.unpaired}
    evaluation = evaluate(gold, system, **settings)
    rival = evaluate(gold, read_corpus(arguments.against), **settings) if arguments.against else None
    summary = summarise(evaluation, by_note=arguments.by_note, list_errors=arguments.list_errors, rival=rival)
    summary |= settings
    summary["flaws"] = {
        side: {flaw.name.lower(): count for flaw, count in count_flaws(notes).items()}
        for side, notes in (("gold", gold), ("system", system))
    }
    print(json.dumps(summary) if arguments.json else "\n".join(as_text(summary)))
    return 0
