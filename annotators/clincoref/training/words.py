"""What raw notes teach: word vectors, and which semantic groups each verb takes."""

import random
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy.linalg import orthogonal_procrustes

from clincoref.coref.knowledge import GROUPS, quantised, unit_length, verb_context
from clincoref.coref.mention import Mention
from clincoref.coref.weights import Array, Weights
from clincoref.errors import SetupError
from clincoref.text.segmenter import Segmenter
from clincoref.training.progress import progress

_DIMENSIONS = 200
_FEWEST_NOTES = 4
_MOST_WORDS = 30_000
_FEWEST_USES_OF_VERB = 5
_PARSED_NOTES = 4_000


def fit_words(
    texts: Sequence[str],
    stem: Callable[[str], str],
    table_of: Callable[[Sequence[str]], Iterable[list[Mention]]],
    seed: int,
) -> Weights:
    shuffled = random.Random(seed).sample(texts, len(texts))
    words, vectors = _vectors(shuffled, stem, seed)
    contexts, preferences = _preferences(table_of(shuffled[:_PARSED_NOTES]))
    return Weights({"words": words, "contexts": contexts}, {"vectors": vectors, "preferences": preferences})


def extend_words(known: Weights, learnt: Weights) -> Weights:
    """Add the new words, turned into the known space, so that a resolver trained in that space can read them."""
    rows = {word: row for row, word in enumerate(known.description["words"])}
    words = learnt.description["words"]
    shared = np.array([word in rows for word in words])
    if shared.sum() < _DIMENSIONS:
        raise SetupError(f"the raw notes are too few to add words: only {shared.sum()} known words recur in them")
    old, new = (unit_length(weights.arrays["vectors"].astype(np.float32)) for weights in (known, learnt))
    turn = orthogonal_procrustes(new[shared], old[[rows[word] for word in words if word in rows]])[0]
    vectors = np.vstack([known.arrays["vectors"], quantised(new[~shared] @ turn)])
    preferences = {
        context: row
        for description, arrays in (known, learnt)
        for context, row in zip(description["contexts"], arrays["preferences"], strict=True)
    }
    return Weights(
        {"words": [*rows, *(word for word in words if word not in rows)], "contexts": list(preferences)},
        {"vectors": vectors, "preferences": np.array([*preferences.values()], np.float32).reshape(-1, len(GROUPS))},
    )


def _vectors(texts: Sequence[str], stem: Callable[[str], str], seed: int) -> tuple[list[str], Array]:
    from gensim.models import Word2Vec  # slow to import, and most training keeps the vectors that it has

    segmenter = Segmenter()
    sentences: dict[tuple[str, ...], None] = {}  # each once, or boilerplate would outweigh the rest
    notes_with: Counter[str] = Counter()
    for text in progress(texts, "reading words"):
        own = [
            tuple(sys.intern(stem(text[begin:end].lower())) for begin, end in segmenter.tokens(text, *span))
            for span in segmenter.sentences(text, 0, len(text))
        ]
        sentences.update(dict.fromkeys(own))
        notes_with.update(dict.fromkeys((word for sentence in own for word in sentence), 1))
    # One worker and a fixed hash make the result repeatable. A narrow window groups words that can replace each other.
    model = Word2Vec(
        vector_size=_DIMENSIONS, sg=1, window=3, min_count=_FEWEST_NOTES, epochs=6, sample=1e-4, workers=1, seed=seed,
        hashfxn=lambda word: zlib.crc32(word.encode()),
    )  # fmt: skip
    model.build_vocab(list(sentences))
    common = [word for word, count in notes_with.most_common() if count >= _FEWEST_NOTES and word[0].isalpha()]
    words = [word for word in common if word in model.wv][:_MOST_WORDS]
    if len(words) < _DIMENSIONS:
        raise SetupError(f"the raw notes are too few for word vectors: only {len(words)} words recur in them")
    model.train(list(sentences), total_examples=len(sentences), epochs=model.epochs)
    vectors = unit_length(model.wv[words])
    # Centre and turn the space, as common words see it, so that its first dimensions say the most.
    weights = np.sqrt([notes_with[word] for word in words])[:, None]
    vectors -= np.average(vectors, axis=0, weights=weights[:, 0])
    vectors = vectors @ np.linalg.svd(vectors * np.sqrt(weights), full_matrices=False)[2].T
    return words, quantised(vectors)


def _preferences(tables: Iterable[list[Mention]]) -> tuple[list[str], Array]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for mention in (mention for table in tables for mention in table):
        if mention.group and (context := verb_context(mention)):
            counts[context][mention.group] += 1
    contexts = sorted(context for context, seen in counts.items() if seen.total() >= _FEWEST_USES_OF_VERB)
    shares = [[counts[context][group] / counts[context].total() for group in GROUPS] for context in contexts]
    return contexts, np.array(shares, np.float32).reshape(-1, len(GROUPS))
