"""Training a model folder: word knowledge, salience and resolver, over the markables of a given pipeline."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from clincoref.coref.knowledge import Knowledge
from clincoref.coref.mention import Mention
from clincoref.coref.salience import SalienceModel
from clincoref.coref.weights import load_weights, save_weights
from clincoref.corpora.jsonl import Note
from clincoref.engine.descriptor import Descriptor
from clincoref.engine.pipeline import Pipeline
from clincoref.errors import SetupError
from clincoref.files import write_atomically
from clincoref.stages.mention_table import MentionStage
from clincoref.stages.resolver import Resolver
from clincoref.stages.salience import Salience
from clincoref.terminology.dictionary import Dictionary
from clincoref.training.examples import NO_CHAIN, Example, label
from clincoref.training.linear import fit_salience, fit_synchronous
from clincoref.training.ranker import fit_ranking
from clincoref.training.words import fit_words

_TRAINERS = {"network": fit_ranking, "synchronous": fit_synchronous}
_TRAINED = (Salience, Resolver)

log = logging.getLogger(__name__)


class Trainer:
    def __init__(self, descriptor: Descriptor, seed: int = 0) -> None:
        steps = descriptor.steps
        resolvers = [step for step in steps if issubclass(step.annotator, Resolver)]
        if not resolvers:
            raise SetupError("the pipeline has no `resolver` to train")
        self._descriptor, self._seed = descriptor, seed
        self._settings = {name: p.default for name, p in Resolver.parameters().items()} | resolvers[0].values
        upstream = [step for step in steps[: steps.index(resolvers[0])] if not issubclass(step.annotator, _TRAINED)]
        self._upstream = Pipeline(dataclasses.replace(descriptor, steps=upstream))
        self._stage = MentionStage(**{name: self._settings[name] for name in MentionStage.parameters()})

    def train(self, notes: Sequence[Note], raw_texts: Sequence[str], output: Path, method: str | None = None) -> None:
        """Without raw texts, the word knowledge is that of the pipeline's present model; so is the method."""
        present = self._settings["model"]
        method = method or load_weights(present, "resolver").description["method"]
        examples = self.examples(notes)
        # A failure part-way must not leave an existing model half replaced.
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            if raw_texts:
                log.info("learning word vectors and verb preferences from %d raw notes", len(raw_texts))
                save_weights(folder, "words", *fit_words(raw_texts, self._stage.wording.stem, self._tables, self._seed))
            else:
                save_weights(folder, "words", *load_weights(present, "words"))
            self._fit(examples, folder, method)
            (folder / "pipeline.piper").write_text(self._piper(), encoding="utf-8")
            for path in sorted(folder.iterdir()):
                write_atomically(output / path.name, path.read_bytes())

    def examples(self, notes: Sequence[Note]) -> list[Example]:
        if unlabelled := [note.id for note in notes if note.chains is None]:
            raise SetupError(f"{len(unlabelled)} notes have no `chains`, the first being {unlabelled[0]}")
        tables = self._tables([note.text for note in notes])
        examples = [label(table, note.chains or []) for note, table in zip(notes, tables, strict=True) if table]
        found = sum(int((example.entities != NO_CHAIN).sum()) for example in examples)
        total = sum(len(chain.mentions) for note in notes for chain in note.chains or [])
        log.info("markables cover %d of the %d gold mentions", found, total)
        things = [example.without_people().entities for example in examples]
        if not any(len(set(linked := e[e != NO_CHAIN].tolist())) < len(linked) and NO_CHAIN in e for e in things):
            raise SetupError("nothing to learn: no note has both a chain of things and a markable outside every chain")
        return examples

    def _fit(self, examples: list[Example], folder: Path, method: str) -> None:
        save_weights(folder, "salience", *fit_salience(examples))
        salience = SalienceModel(folder)
        for example in examples:
            for mention, probability in zip(example.mentions, salience.predict(example.mentions), strict=True):
                mention.salience = probability
        knowledge = Knowledge(folder, Dictionary(self._settings["dictionary"]).ancestors)
        things = [thing for example in examples if (thing := example.without_people()).mentions]
        log.info("training the %s resolver on %d notes", method, len(things))
        description, arrays = _TRAINERS[method](things, knowledge, self._seed)
        save_weights(folder, "resolver", {"method": method, "words": knowledge.version, **description}, arrays)

    def _tables(self, texts: Sequence[str]) -> Iterator[list[Mention]]:
        for text in tqdm(texts, desc="annotating", unit="note", leave=False, disable=None):
            yield self._stage.mention_table(self._upstream.process(text))

    def _piper(self) -> str:
        """The pipeline that was trained, naming the folder that the file is in as its model."""
        lines = ["// The pipeline that this model was trained for."]
        for step in self._descriptor.steps:
            parameters = step.annotator.parameters()
            values = {name: parameters[name].spell(value) for name, value in step.values.items()}
            values |= {"model": "."} if issubclass(step.annotator, _TRAINED) else {}
            lines.append(" ".join(["add", step.name, *(f'{name}="{value}"' for name, value in values.items())]))
        return "\n".join(lines) + "\n"
