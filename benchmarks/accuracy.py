"""The shipped pipelines' scores by note type and kind of thing, and how well confidences are calibrated.

python benchmarks/accuracy.py            by the acceptance scorer in ../shared/tools
python benchmarks/accuracy.py ablation   one network a row, with one thing taken away or added
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import clincoref
from clincoref.coref import conflicts, ranking
from clincoref.coref.pair_features import ADDED, PUBLISHED
from clincoref.coref.weights import load_weights
from clincoref.corpora.formats import read_corpus
from clincoref.engine.pipeline import read_pipeline
from clincoref.training import ranker
from clincoref.training.model import Trainer
from clincoref.training.recipe import Recipe

REPOSITORY = Path(__file__).resolve().parents[1]
SHARED = REPOSITORY.parent / "shared"
sys.path.append(str(SHARED / "tools"))
import score  # noqa: E402

KINDS = ("person", "problem", "procedure", "drug", "anatomy", "time", "other")


def notes_of(name: str) -> list[dict]:
    return score.read_gold(str(SHARED / f"data/clinical/{name}.jsonl"))


def resolved(pipeline: clincoref.Pipeline, notes: Iterable[dict]) -> list[list[clincoref.Chain]]:
    return [clincoref.chains(pipeline.process(note["text"])) for note in notes]


def spans(found: Iterable[list[clincoref.Chain]]) -> list[list[set]]:
    return [[{(mention.begin, mention.end) for mention in chain.mentions} for chain in chains] for chains in found]


def by_type(notes: Sequence[dict], predicted: Sequence[list[set]]) -> dict[str, str]:
    groups = defaultdict(list)
    for note, chains in zip(notes, predicted, strict=True):
        groups[note["type"]].append((note, chains))
    scores = {name: score.score_corpus(*zip(*group, strict=True)) for name, group in groups.items()}
    return {name: f"{s['conll']} / {s['conll_without_people']} ({s['notes']})" for name, s in scores.items()}


def by_kind(notes: Sequence[dict], predicted: Sequence[list[set]]) -> dict[str, float]:
    """A predicted chain counts for the kind that most of its gold mentions have. One with none counts for no kind."""
    documents = defaultdict(list)
    for note, chains in zip(notes, predicted, strict=True):
        kind_of = {tuple(m[:2]): chain["kind"] for chain in note["chains"] for m in chain["mentions"]}
        response = score.match_heads(note["chains"], chains)
        kinds = [sorted(kind_of[span] for span in chain if span in kind_of) for chain in response]
        for kind in KINDS:
            own = [c for c, seen in zip(response, kinds, strict=True) if max(seen, key=seen.count, default="") == kind]
            documents[kind].append((score.gold_spans(c for c in note["chains"] if c["kind"] == kind), own))
    return {kind: score.conll(pairs) for kind, pairs in documents.items()}


def calibration(notes: Sequence[dict], found: Sequence[list[clincoref.Chain]]) -> dict[str, str]:
    """A link is right if an earlier member of its chain is in its gold chain. People are left out."""
    links = []
    for note, chains in zip(notes, found, strict=True):
        entity = {tuple(m[:2]): number for number, chain in enumerate(note["chains"]) for m in chain["mentions"]}
        members = [mention for chain in chains for mention in chain.mentions]
        matched = score.match_heads(note["chains"], [{(m.begin, m.end)} for m in members])
        gold = {member: entity.get(min(span)) for member, span in zip(members, matched, strict=True)}
        for mentions in (chain.mentions for chain in chains if any(m.confidence != 1 for m in chain.mentions[1:])):
            for place, mention in enumerate(mentions[1:], 1):
                right = gold[mention] is not None and gold[mention] in map(gold.get, mentions[:place])
                links.append((mention.confidence, right))
    confidence, right = np.array(links).T
    bins = {
        f"{low}-{high}": (low < confidence) & (confidence <= high)
        for low, high in ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1))
    }
    return {name: f"says {confidence[b].mean():.2f}, is {right[b].mean():.2f} ({b.sum()})" for name, b in bins.items()}


def shipped() -> None:
    for name in ("paper", "default"):
        pipeline = clincoref.load(name)
        for corpus in ("dev", "transfer-dev"):
            found = resolved(pipeline, notes := notes_of(corpus))
            print(name, corpus, json.dumps(score.score_corpus(notes, spans(found))))
            if name == "default":
                print(
                    "",
                    by_type(notes, spans(found)),
                    by_kind(notes, spans(found)),
                    calibration(notes, found),
                    sep="\n  ",
                )
    cases = score.read_gold(str(SHARED / "data/cases/clinical.cases"))
    print(score.score_cases(cases, spans(resolved(pipeline, cases))))
    for threshold in (0.1, 0.5, 0.7):
        with TemporaryDirectory() as folder:
            Path(folder, "p.piper").write_text(f"set threshold={threshold}\nload default")
            pipeline = clincoref.load(Path(folder, "p.piper"))
        for corpus in ("dev", "transfer-dev"):
            found = resolved(pipeline, notes := notes_of(corpus))
            print("threshold", threshold, corpus, json.dumps(score.score_corpus(notes, spans(found))))


def ablation() -> None:
    """Train on four fifths of `train`, and score the other fifth with `dev`."""
    trainer = Trainer(read_pipeline("default"))
    labelled = read_corpus(SHARED / "data/clinical/train.jsonl")
    base = trainer.examples([note for number, note in enumerate(labelled) if number % 5])
    notes = notes_of("train")[::5] + notes_of("dev")
    tables = [trainer.annotate(note) for note in labelled[::5] + read_corpus(SHARED / "data/clinical/dev.jsonl")]

    def row(title: str, examples: list = base, **settings: object) -> None:
        with TemporaryDirectory() as folder, patch.object(ranker, "_NETWORKS", 1):
            trainer.fit(Path(folder), examples, Recipe(threshold=0.3, people="patterns"), **settings)
            Path(folder, "p.piper").write_text("set model=.\nadd salience\nadd resolver\nadd people")
            pipeline = clincoref.load(Path(folder, "p.piper"))
            scores = score.score_corpus(notes, spans(clincoref.chains(pipeline.process(cas)) for cas in tables))
        print(
            f"{title}: {scores['conll_without_people']}, merging {scores['percent_of_chains_merging_two_things']}%",
            flush=True,
        )

    row("all features")
    families = PUBLISHED | ADDED
    for title in ("umls", "wording", "conflicts", "distance"):
        with patch.object(ranking, "PAIR_FEATURES", [n for n in ranking.PAIR_FEATURES if n not in families[title]]):
            row(f"without the pair features '{title}'")
    with patch.object(ranking, "MENTION_FEATURES", ["form"]):
        row("without the mention's own words and attributes")
    with patch.object(conflicts.Entity, "refusal", lambda *_: ""):
        row("without vetoes")
    with patch.object(ranker, "_MERGE_COST", 0):
        row("without the cost of merging")
    row("with retrofitted vectors", words=trainer.words([], load_weights(trainer.present, "words"), True))
    for title, path in (
        ("GUM", SHARED / "data/human-coref/gum"),
        ("CRAFT", SHARED / "data/human-coref/craft"),
        ("model-written notes", REPOSITORY / "data/written-notes.jsonl"),
        ("more model-labelled notes", REPOSITORY / "build/labelled.jsonl"),
    ):
        row(f"with {title}", base + trainer.examples(read_corpus(path / "train" if path.is_dir() else path)))


if __name__ == "__main__":
    ablation() if sys.argv[1:] == ["ablation"] else shipped()
