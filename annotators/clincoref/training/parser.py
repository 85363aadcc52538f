"""Teach the small spaCy tagger and parser that ships with clincoref."""

import argparse
import logging
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.lookups import Lookups
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from clincoref.corpora.jsonl import Note
from clincoref.corpora.overlap import read_without
from clincoref.files import RESOURCES
from clincoref.text.segmenter import Segmenter
from clincoref.training.teacher import Parsed, Sentence, Teacher, split_hyphens

CONFIG = RESOURCES / "training/parser.cfg"

_TOKENS_PER_SOURCE = 700_000
_LONGEST_SENTENCE = 80
_PASSAGE_TOKENS = 40
_BATCH_PASSAGES = 32
_CHECK_PASSAGES = 500
_PEAK_LEARNING_RATE = 0.003

Passage = list[list[Parsed]]

log = logging.getLogger(__name__)


def train_parser(sources: Sequence[list[Note]], teacher_model: str, output: Path, epochs: int) -> None:
    fix_random_seed(0)
    chance = random.Random(0)
    sentences = [sentence for notes in sources for sentence in _sample(notes, chance)]
    log.info("the teacher parses %d tokens", sum(map(len, sentences)))
    passages = list(_passages(Teacher(teacher_model, sentences).parse(sentences)))
    chance.shuffle(passages)
    held = min(_CHECK_PASSAGES, len(passages) // 10)
    check, lessons = passages[:held], passages[held:]

    nlp = spacy.util.load_model_from_config(spacy.util.load_config(CONFIG), auto_fill=True)
    examples = [_example(nlp, passage, shout=chance.random() < 0.07) for passage in lessons]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.0, L2=0.01)
    for epoch in range(epochs):
        chance.shuffle(examples)
        for start in range(0, len(examples), _BATCH_PASSAGES):
            progress = (epoch + start / len(examples)) / epochs
            optimizer.learn_rate = _PEAK_LEARNING_RATE * min(50 * progress + 0.01, 1 - progress)
            nlp.update(examples[start : start + _BATCH_PASSAGES], sgd=optimizer, drop=0.0)
        scores = nlp.evaluate([_example(nlp, passage, shout=False) for passage in check])
        agreement = {name: round(scores[name], 3) for name in ("tag_acc", "dep_uas", "dep_las")}
        log.info("epoch %d of %d, agreement with the teacher: %s", epoch + 1, epochs, agreement)
    nlp.meta.update(name="clincoref_notes", license="Apache-2.0", spacy_version=">=3.8.7,<3.9", performance=agreement)
    _save(nlp, passages, output)


def _sample(notes: list[Note], chance: random.Random) -> list[Sentence]:
    """Readable sentences, each once. Some are cut at hyphens, as cTAKES' tokens are."""
    segmenter = Segmenter()
    sentences: dict[tuple[str, ...], None] = {}
    tokens = 0
    for note in chance.sample(notes, len(notes)):
        cut = split_hyphens if chance.random() < 0.2 else lambda word: [word]
        for span in segmenter.sentences(note.text, 0, len(note.text)):
            words = tuple(
                piece for begin, end in segmenter.tokens(note.text, *span) for piece in cut(note.text[begin:end])
            )
            if len(words) <= _LONGEST_SENTENCE and sum(map(str.isalpha, words)) >= 0.3 * len(words):
                tokens += len(words) * (words not in sentences)
                sentences[words] = None
        if tokens > _TOKENS_PER_SOURCE:
            break
    return [list(words) for words in sentences]


def _passages(sentences: Iterator[list[Parsed]]) -> Iterator[Passage]:
    """Neighbouring sentences together, since the parser will see them so."""
    passage: Passage = []
    for sentence in sentences:
        passage.append(sentence)
        if sum(map(len, passage)) >= _PASSAGE_TOKENS:
            yield passage
            passage = []


def _example(nlp: Language, passage: Passage, shout: bool) -> Example:
    tokens = [token for sentence in passage for token in sentence]
    words = [token.word.upper() if shout else token.word for token in tokens]
    places = [place for sentence in passage for place in range(len(sentence))]
    answer = Doc(
        nlp.vocab,
        words,
        tags=[token.tag for token in tokens],
        deps=[token.label for token in tokens],
        heads=[index - places[index] + token.governor for index, token in enumerate(tokens)],
    )
    return Example(Doc(nlp.vocab, words, sent_starts=[place == 0 for place in places]), answer)


def _save(trained: Language, passages: list[Passage], output: Path) -> None:
    """Save with a table of lemmas, and without the training words, which would only slow the load."""
    nlp = spacy.util.load_model_from_config(trained.config).from_bytes(trained.to_bytes(exclude=["vocab"]))
    for label in sorted(label for labels in nlp.pipe_labels.values() for label in labels):
        nlp.vocab.strings.add(label)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for token in (token for passage in passages for sentence in passage for token in sentence):
        counts[token.word][token.lemma] += 1
    lemmas = {word: lemma for word, seen in counts.items() if (lemma := seen.most_common(1)[0][0]) != word.lower()}
    lookups = Lookups()
    lookups.add_table("lemma_lookup", lemmas)
    nlp.add_pipe("lemmatizer", config={"mode": "lookup"}).initialize(lookups=lookups)  # type: ignore[attr-defined]
    nlp.to_disk(output)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m clincoref.training.parser", description=__doc__)
    parser.add_argument("text", nargs="+", type=Path, help="raw notes in JSON Lines, one file a source")
    parser.add_argument("output", type=Path, help="the folder to write the spaCy pipeline to")
    parser.add_argument("--teacher", default="en_core_web_lg", help="a spaCy pipeline's name or folder")
    parser.add_argument("--hold-out", nargs="+", type=Path, default=[], help="notes that training must not see")
    parser.add_argument("--epochs", type=int, default=6)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    sources = [read_without([path], arguments.hold_out) for path in arguments.text]
    train_parser(sources, arguments.teacher, arguments.output, arguments.epochs)


if __name__ == "__main__":
    main()
