"""Score and time every resolver family on equal terms: python benchmarks/families.py WORK

Models are trained into the folder WORK, unless they are there already.
"""

import logging
import sys
import time
from functools import cache
from pathlib import Path

from clincoref.coref.families import DECODERS
from clincoref.corpora.formats import read_corpus
from clincoref.engine.descriptor import Descriptor
from clincoref.engine.pipeline import Pipeline, read_pipeline
from clincoref.evaluation.scoring import evaluate
from clincoref.stages.resolver import Resolver
from clincoref.training.examples import Example
from clincoref.training.experiments import chains_found
from clincoref.training.folder import PIPER, staged
from clincoref.training.model import Trainer
from clincoref.training.recipe import Recipe

DATA = Path(__file__).resolve().parents[2] / "shared/data/clinical"


def systems(work: Path) -> list[tuple[str, str, Descriptor]]:
    trainer = Trainer(read_pipeline("default"))

    @cache
    def examples() -> list[Example]:
        return trainer.examples(read_corpus(DATA / "train.jsonl"))

    found = []
    for method in sorted(DECODERS, key=lambda method: (method != "sieve", method == "network")):
        if method != "sieve" and not (work / method / PIPER).is_file():
            with staged(work / method) as folder:
                trainer.fit(folder, examples(), Recipe(method))
        for decoder in DECODERS[method]:
            descriptor = read_pipeline("default" if method == "sieve" else work / method / PIPER)
            descriptor.set("method", method)
            descriptor.set("decoder", decoder)
            found.append((f"`{method}`", f"`{decoder}`", descriptor))
    return found + [(f"the shipped `{name}`", "", read_pipeline(name)) for name in ("paper", "default")]


def main(work: Path) -> None:
    corpora = [read_corpus(DATA / f"{name}.jsonl") for name in ("dev", "transfer-dev")]
    words = sum(len(note.text.split()) for notes in corpora for note in notes)
    rows = systems(work)
    print("| Method | Decoder | dev | Without people | transfer-dev | Without people | Words/s |")
    print("| --- " * 7 + "|")
    for method, decoder, descriptor in rows:
        pipeline = Pipeline(descriptor)
        pipeline.process("A mass was seen. It is firm.")  # so that no import is timed
        seconds = timed(next(annotator for annotator in pipeline.annotators if isinstance(annotator, Resolver)))
        cells = []
        for notes in corpora:
            result = evaluate(notes, [chains_found(note, pipeline.process(note.text)) for note in notes], "head")
            cells += [f"{100 * result.conll:.1f}", f"{100 * result.without_people()['conll'].f1:.1f}"]
        print(f"| {' | '.join([method, decoder, *cells])} | {round(words / sum(seconds), -2):,.0f} |", flush=True)


def timed(resolver: Resolver) -> list[float]:
    """A list that gains the CPU time of each call to the resolver."""
    seconds, process = [], resolver.process

    def process_timed(cas):
        started = time.process_time()
        process(cas)
        seconds.append(time.process_time() - started)

    resolver.process = process_timed
    return seconds


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Path(sys.argv[1]))
