"""What raw notes teach: word vectors, and which semantic groups each verb takes."""

import random
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

from clincoref.coref.knowledge import GROUPS, quantised, unit_length, verb_context
from clincoref.coref.mention import Mention
from clincoref.coref.weights import Array, Weights
from clincoref.errors import SetupError
from clincoref.text.segmenter import Segmenter
from clincoref.training.progress import progress

_DIMENSIONS = 200
_WINDOW = 3
# A small corpus is read more often, or its vectors would stay near where they began.
_WORDS_TO_READ, _FEWEST_EPOCHS, _MOST_EPOCHS = 10_000_000, 6, 60
_RIDGE = 1.0
_FEWEST_NOTES = 4
_MOST_WORDS = 30_000
_FEWEST_USES_OF_VERB = 5
_PARSED_NOTES = 4_000


def fit_words(
    texts: Sequence[str],
    stem: Callable[[str], str],
    table_of: Callable[[Sequence[str]], Iterable[list[Mention]]],
    seed: int,
    known: Weights | None = None,
) -> Weights:
    """With `known`, new words are placed in its space, so that a resolver trained in that space can read them."""
    shuffled = random.Random(seed).sample(texts, len(texts))
    words, vectors = _more_vectors(shuffled, stem, known) if known else _vectors(shuffled, stem, seed)
    shares = dict(zip(known.description["contexts"], known.arrays["preferences"], strict=True)) if known else {}
    shares |= _preferences(table_of(shuffled[:_PARSED_NOTES]))
    preferences = np.array([*shares.values()], np.float32).reshape(-1, len(GROUPS))
    return Weights({"words": words, "contexts": list(shares)}, {"vectors": vectors, "preferences": preferences})


def _read(texts: Sequence[str], stem: Callable[[str], str]) -> tuple[list[tuple[str, ...]], Counter[str]]:
    """Each sentence once, or boilerplate would outweigh the rest; and the words that recur, with their notes' count."""
    segmenter = Segmenter()
    sentences: dict[tuple[str, ...], None] = {}
    notes_with: Counter[str] = Counter()
    for text in progress(texts, "reading words"):
        own = [
            tuple(sys.intern(stem(text[begin:end].lower())) for begin, end in segmenter.tokens(text, *span))
            for span in segmenter.sentences(text, 0, len(text))
        ]
        sentences.update(dict.fromkeys(own))
        notes_with.update(dict.fromkeys((word for sentence in own for word in sentence), 1))
    common = {word: count for word, count in notes_with.most_common() if count >= _FEWEST_NOTES and word[0].isalpha()}
    return list(sentences), Counter(common)


def _require_enough(words: Sequence[str]) -> None:
    if len(words) < _DIMENSIONS:
        raise SetupError(f"the raw notes are too few for word vectors: only {len(words)} usable words recur in them")


def _more_vectors(texts: Sequence[str], stem: Callable[[str], str], known: Weights) -> tuple[list[str], Array]:
    """After Khodak et al. 2018: the known words teach a linear map from a word's neighbours to its vector."""
    sentences, notes_with = _read(texts, stem)
    rows = {word: row for row, word in enumerate(known.description["words"])}
    old = [word for word in notes_with if word in rows]
    new = [word for word in notes_with if word not in rows][:_MOST_WORDS]
    _require_enough(old)
    vectors = unit_length(known.arrays["vectors"].astype(np.float32))
    places = {word: place for place, word in enumerate(old + new)}
    running = [word for sentence in sentences for word in (*sentence, *[""] * _WINDOW)]
    centres, neighbours = (np.array([numbers.get(word, -1) for word in running]) for numbers in (places, rows))

    def around(*offsets: int) -> Array:
        centre, near = np.tile(centres, len(offsets)), np.concatenate([np.roll(neighbours, -n) for n in offsets])
        both = (centre >= 0) & (near >= 0)
        counts = sparse.csr_matrix((np.ones(both.sum()), (centre[both], near[both])), (len(places), len(rows)))
        return unit_length(counts.log1p() @ vectors)

    contexts = np.hstack([around(-1), around(1), around(*range(-_WINDOW, 0), *range(1, _WINDOW + 1))])
    mapping = Ridge(alpha=_RIDGE).fit(contexts[: len(old)], vectors[[rows[word] for word in old]])
    return [*rows, *new], np.vstack([known.arrays["vectors"], quantised(mapping.predict(contexts))[len(old) :]])


def _vectors(texts: Sequence[str], stem: Callable[[str], str], seed: int) -> tuple[list[str], Array]:
    try:
        from gensim.models import Word2Vec  # slow to import, and most training keeps the vectors that it has
    except ImportError:
        raise SetupError(
            "learning word vectors needs gensim, which is installed only under Python 3.11 to 3.13"
        ) from None

    sentences, notes_with = _read(texts, stem)
    epochs = int(np.clip(_WORDS_TO_READ // (1 + sum(map(len, sentences))), _FEWEST_EPOCHS, _MOST_EPOCHS))
    # One worker and a fixed hash make the result repeatable. A narrow window groups words that can replace each other.
    model = Word2Vec(
        vector_size=_DIMENSIONS, sg=1, window=_WINDOW, min_count=_FEWEST_NOTES, epochs=epochs, sample=1e-4, workers=1,
        seed=seed, hashfxn=lambda word: zlib.crc32(word.encode()),
    )  # fmt: skip
    model.build_vocab(sentences)
    words = [word for word in notes_with if word in model.wv][:_MOST_WORDS]
    _require_enough(words)
    model.train(sentences, total_examples=len(sentences), epochs=epochs)
    vectors = unit_length(model.wv[words])
    # Centre and turn the space, as common words see it, so that its first dimensions say the most.
    weights = np.sqrt([notes_with[word] for word in words])[:, None]
    vectors -= np.average(vectors, axis=0, weights=weights[:, 0])
    vectors = vectors @ np.linalg.svd(vectors * np.sqrt(weights), full_matrices=False)[2].T
    return words, quantised(vectors)


def _preferences(tables: Iterable[list[Mention]]) -> dict[str, list[float]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for mention in (mention for table in tables for mention in table):
        if mention.group and (context := verb_context(mention)):
            counts[context][mention.group] += 1
    contexts = sorted(context for context, seen in counts.items() if seen.total() >= _FEWEST_USES_OF_VERB)
    return {context: [counts[context][group] / counts[context].total() for group in GROUPS] for context in contexts}
