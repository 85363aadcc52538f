"""Scores against coreference labelled by people: python benchmarks/human_coref.py WORK [gum] [craft] [thyme-demo]

Models are trained into the folder WORK, unless they are there already.
"""

import logging
import sys
from pathlib import Path

from clincoref.corpora.formats import read_corpus
from clincoref.corpora.notes import Note
from clincoref.engine.pipeline import Pipeline, read_pipeline
from clincoref.evaluation.scoring import evaluate
from clincoref.training.experiments import chains_found
from clincoref.training.folder import PIPER, staged
from clincoref.training.model import Trainer
from clincoref.training.recipe import Recipe

DATA = Path(__file__).resolve().parents[2] / "shared/data/human-coref"
# The published resolver's instances grow with the square of a text's length, and CRAFT's articles are long.
# Both systems learn from the same openings, and are tested on whole articles.
TRAINING_CHARACTERS = 8_000


def opening(note: Note) -> Note:
    """Whole paragraphs from its start."""
    if len(note.text) <= TRAINING_CHARACTERS:
        return note
    stop = note.text.rindex("\n", 0, TRAINING_CHARACTERS)
    chains = [chain._replace(mentions=[m for m in chain.mentions if m.end <= stop]) for chain in note.chains]
    return note._replace(text=note.text[:stop], chains=chains)


def trained(work: Path, corpus: str, pipeline: str) -> Path:
    model = work / f"{corpus}-{pipeline}"
    if not (model / PIPER).is_file():
        parts = [read_corpus(DATA / corpus / split) for split in ("train", "dev")]
        if corpus == "craft":
            parts = [list(map(opening, notes)) for notes in parts]
        trainer = Trainer(read_pipeline(pipeline))
        train, dev = map(trainer.examples, parts)
        with staged(model) as folder:
            trainer.fit(folder, train, Recipe(), dev)
    return model / PIPER


def main(work: Path, corpora: list[str]) -> None:
    print("| Corpus | System | MUC | B-cubed | CEAF-e | CoNLL | CoNLL, exact spans |")
    print("| --- " * 7 + "|")
    for corpus in corpora:
        systems = {"`default` as shipped": "default"}
        if corpus == "thyme-demo":
            notes = read_corpus(DATA / corpus)
            systems["`paper` as shipped"] = "paper"
        else:
            notes = read_corpus(DATA / corpus / "test")
            systems |= {f"`{name}` retrained": trained(work, corpus, name) for name in ("default", "paper")}
        for name, source in systems.items():
            pipeline = Pipeline(read_pipeline(source))
            found = [chains_found(note, pipeline.process(note.text)) for note in notes]
            by_head = evaluate(notes, found, "head").scores
            scores = [*(by_head[m].f1 for m in ("muc", "bcub", "ceafe", "conll")), evaluate(notes, found).conll]
            print(f"| {' | '.join([corpus, name, *(f'{100 * score:.1f}' for score in scores)])} |", flush=True)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Path(sys.argv[1]), sys.argv[2:] or ["gum", "craft", "thyme-demo"])
