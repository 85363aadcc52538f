"""Training a model folder: word knowledge, salience and resolver, over the markables of a given pipeline."""

import dataclasses
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cassis import Cas, TypeSystem

from clincoref.cas import types
from clincoref.cas.xmi import markup
from clincoref.cas.xmi.reader import Reader
from clincoref.coref.families import decoder_of
from clincoref.coref.knowledge import Knowledge
from clincoref.coref.mention import Mention
from clincoref.coref.salience import SalienceModel
from clincoref.coref.weights import Weights, load_weights, save_weights
from clincoref.corpora.notes import Note
from clincoref.engine.descriptor import Descriptor
from clincoref.engine.pipeline import Pipeline
from clincoref.errors import NoteError, SetupError
from clincoref.stages.mention_table import MentionStage
from clincoref.stages.people import People
from clincoref.stages.resolver import Resolver
from clincoref.stages.salience import Salience
from clincoref.training.examples import NO_CHAIN, Example, label
from clincoref.training.folder import save, write_piper
from clincoref.training.linear import fit_salience
from clincoref.training.progress import progress
from clincoref.training.recipe import Recipe
from clincoref.training.retrofit import retrofit
from clincoref.training.sources import mark_gold_mentions, patterns_fail, require_labels
from clincoref.training.tuning import fit_resolver
from clincoref.training.words import fit_words

_TRAINED = (Salience, Resolver)

log = logging.getLogger(__name__)


class Trainer:
    """Annotating is the slow part, so it stands apart: one list of `examples` serves any number of calls to `fit`."""

    def __init__(self, descriptor: Descriptor, seed: int = 0, typesystem: TypeSystem | None = None) -> None:
        steps = descriptor.steps
        resolvers = [step for step in steps if issubclass(step.annotator, Resolver)]
        if not resolvers:
            raise SetupError("the pipeline has no `resolver` to train")
        self._descriptor, self._seed = descriptor, seed
        self._settings = {name: p.default for name, p in Resolver.parameters().items()} | resolvers[0].values
        self.present: Path = self._settings["model"]
        upstream = [
            dataclasses.replace(step, views=(markup.INITIAL_VIEW,))
            for step in steps[: steps.index(resolvers[0])]
            if not issubclass(step.annotator, _TRAINED)
        ]
        self.gold_markables = not any(types.MARKABLE in step.annotator.writes for step in upstream)
        self._upstream = Pipeline(dataclasses.replace(descriptor, steps=upstream), typesystem)
        self._stage = MentionStage(**{name: self._settings[name] for name in MentionStage.parameters()})

    def complete(self, recipe: Recipe) -> Recipe:
        """Fill in and check a recipe. Only `people` may stay open, for the corpus to decide."""
        present = load_weights(self.present, "resolver").description
        method = recipe.method or self._settings["method"] or present["method"]
        if method == "sieve":
            raise SetupError("the sieve needs no training: run a pipeline whose `resolver` has method=sieve")
        if method == "network" and (recipe.features or recipe.context):
            raise SetupError("--features and --context are for the linear methods, and this is the network")
        for name, wanted in (("method", method), ("features", recipe.features), ("context", recipe.context)):
            if recipe.add and wanted not in (None, present.get(name)):
                raise SetupError(f"the model to add to, {self.present}, has {name} '{present[name]}', not '{wanted}'")
        if method != "network":
            features, context = present.get("features", "all"), present.get("context", "words")
            recipe = recipe._replace(features=recipe.features or features, context=recipe.context or context)
        if not recipe.people and (present.get("people") or recipe.add or recipe.features == "published"):
            recipe = recipe._replace(people="learned" if present.get("people") else "patterns")
        threshold = self._settings["threshold"] if recipe.threshold is None else recipe.threshold
        if not 0 <= (threshold or 0) <= 1:
            raise SetupError(f"the threshold is a number from 0 to 1, not {threshold}")
        decoder = (
            recipe.decoder or self._settings["decoder"] or (present["method"] == method and present.get("decoder"))
        )
        return recipe._replace(method=method, decoder=decoder_of(method, decoder or None), threshold=threshold)

    def annotate(self, note: Note, xmi: Path | None = None) -> Cas:
        """As the resolver will find it: the layers in the note's XMI are reused, just as a run reuses them."""
        try:
            root, _ = markup.parse(xmi.read_bytes()) if xmi else markup.from_text(note.text)
            cas = Reader(root, self._upstream.typesystem, ["uima.cas.TOP"]).cas
            if self.gold_markables and note.chains is not None:
                mark_gold_mentions(cas, note)
            return self._upstream.process(cas)
        except NoteError as error:
            raise SetupError(f"note {note.id!r}: {error}") from None

    def examples(self, notes: Sequence[Note], xmi: Mapping[str, Path] | None = None) -> list[Example]:
        """`xmi` gives the file that a text came from."""
        require_labels(notes)
        log.info("annotating %d labelled notes", len(notes))
        examples = [
            label(table, note.chains or [])
            for note in progress(notes, "annotating")
            if (table := self._stage.mention_table(self.annotate(note, (xmi or {}).get(note.text))))
        ]
        found = sum(int((example.entities != NO_CHAIN).sum()) for example in examples)
        total = sum(len(chain.mentions) for note in notes for chain in note.chains or [] if len(chain.mentions) > 1)
        log.info("markables cover %d of the %d mentions in gold chains", found, total)
        return examples

    def words(self, texts: Sequence[str], known: Weights | None, retrofitted: bool) -> Weights:
        """Word knowledge from raw notes, or `known` with what they add to it."""
        words = known
        if texts or not words:
            log.info("learning word vectors and verb preferences from %d raw notes", len(texts))
            words = fit_words(texts, self._stage.wording.stem, self._tables, self._seed, known)
        if retrofitted:
            log.info("retrofitting the word vectors to the dictionary")
            vectors = retrofit(words.description["words"], words.arrays["vectors"], self._stage.terminology)
            words = Weights(words.description, words.arrays | {"vectors": vectors})
        return words

    def fit(
        self,
        folder: Path,
        examples: Sequence[Example],
        recipe: Recipe,
        dev: Sequence[Example] = (),
        words: Weights | None = None,
    ) -> None:
        """Fill a folder with a model. Without `words`, it gets the present model's."""
        recipe = self.complete(recipe)
        people = recipe.people == "learned" if recipe.people else patterns_fail(examples, self._stage.persons)
        if people:
            log.info("the resolver learns to chain people too, in place of the `people` annotator")
        save(folder, "words", words or load_weights(self.present, "words"))
        knowledge = Knowledge(folder, self._stage.terminology.ancestors)
        learnt, tuning = ([e if people else e.without_people() for e in part] for part in (examples, dev))
        if not any(example.chains() for example in learnt):
            raise SetupError("nothing to learn: no two markables are in one gold chain, people apart")
        if dev and not any(example.chains() for example in tuning):
            raise SetupError("nothing to tune on: the dev notes have no two markables in one gold chain, people apart")
        if recipe.add:  # that resolver has learnt to read its own salience
            save(folder, "salience", load_weights(self.present, "salience"))
        else:
            save_weights(folder, "salience", *fit_salience(examples))
        self._set_salience([*examples, *dev], SalienceModel(folder))
        learnt, tuning = ([example for example in part if example.mentions] for part in (learnt, tuning))
        log.info("training the method '%s' on %d notes", recipe.method, len(learnt))
        start = load_weights(self.present, "resolver") if recipe.add else None
        weights = fit_resolver(learnt, tuning, knowledge, recipe, start, self._seed)
        how = {"method": recipe.method, "decoder": recipe.decoder, "people": people, "words": knowledge.version}
        save(folder, "resolver", Weights(how | weights.description | how, weights.arrays))
        # The model holds these three, so a piper that loads this one can still `set` them.
        write_piper(folder, self._pipeline(people, method=None, decoder=None, threshold=None))

    def copy(self, folder: Path, words: Weights) -> None:
        """Fill a folder with the present model, given more words."""
        save(folder, "words", words)
        save(folder, "salience", load_weights(self.present, "salience"))
        version = load_weights(folder, "words").description["version"]
        save(folder, "resolver", load_weights(self.present, "resolver"), words=version)
        write_piper(folder, self._pipeline(people=False))

    def _set_salience(self, examples: Sequence[Example], model: SalienceModel) -> None:
        in_pipeline = any(issubclass(step.annotator, Salience) for step in self._descriptor.steps)
        for example in examples if in_pipeline else ():
            for mention, probability in zip(example.mentions, model.predict(example.mentions), strict=True):
                mention.salience = probability

    def _tables(self, texts: Sequence[str]) -> Iterator[list[Mention]]:
        for number, text in enumerate(progress(texts, "annotating"), 1):
            yield self._stage.mention_table(self.annotate(Note(f"raw {number}", text, None)))

    def _pipeline(self, people: bool, **resolver: object) -> Descriptor:
        """The one that was trained, naming the folder that its file is in as its model."""
        steps = []
        for step in self._descriptor.steps:
            values = step.values | ({"model": "."} if issubclass(step.annotator, _TRAINED) else {})
            values |= resolver if issubclass(step.annotator, Resolver) else {}
            if not (people and issubclass(step.annotator, People)):
                steps.append(dataclasses.replace(step, values=values))
        return dataclasses.replace(self._descriptor, steps=steps)
