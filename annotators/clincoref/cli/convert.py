"""Convert a labelled corpus to another format, or write its plain texts."""

import argparse
from pathlib import Path

from clincoref.errors import SetupError

_BY_ENDING = {".jsonl": "jsonl", ".jsonl.gz": "jsonl", ".conll": "conll", ".conllu": "corefud"}
_FOLDERS = ("text", "ctakes", "inception", "markables")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        type=Path,
        metavar="INPUT",
        help="a file or folder: JSON Lines, Anafora, i2b2, CoNLL-2012, CorefUD, brat, CRAFT, or cTAKES or DKPro XMI",
    )
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="a .jsonl, .conll or .conllu file, or a folder")
    parser.add_argument(
        "--to",
        choices=[*dict.fromkeys(_BY_ENDING.values()), *_FOLDERS],
        help="the last four fill a folder: plain texts, or XMI with cTAKES' chains, DKPro's chains, or Markables alone",
    )
    parser.add_argument("--drop-singletons", action="store_true", help="leave out mentions that are in no chain")


def main(arguments: argparse.Namespace) -> int:
    name = arguments.output.name.lower()
    to = arguments.to or next((to for ending, to in _BY_ENDING.items() if name.endswith(ending)), None)
    if to is None:
        raise SetupError(f"name a .jsonl, .conll or .conllu file, or a folder and --to {' or '.join(_FOLDERS)}")
    from clincoref.corpora.formats import read_corpus
    from clincoref.corpora.output import write_corpus

    notes = read_corpus(arguments.input)
    if arguments.drop_singletons:
        notes = [
            note._replace(chains=note.chains and [c for c in note.chains if len(c.mentions) > 1]) for note in notes
        ]
    write_corpus(notes, arguments.output, to, arguments.input)
    sizes = [len(chain.mentions) for note in notes for chain in note.chains or []]
    singletons = sizes.count(1)
    print(
        f"notes: {len(notes):,}, chains: {len(sizes) - singletons:,}, "
        f"mentions in chains: {sum(sizes) - singletons:,}, singletons: {singletons:,}"
    )
    return 0
