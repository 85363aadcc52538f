"""The published ways to show a linear scorer what surrounds a markable: not at all, or by words, tags or vectors."""

from typing import Literal

import numpy as np

from clincoref.coref.columns import Columns
from clincoref.coref.weights import Array

Context = Literal["none", "words", "tags", "vectors"]

_STEPS = (1, 2, 3)
WORD_FEATURES = ("own_words", *(f"word_{side}_{steps}" for side in ("before", "after") for steps in _STEPS))

# The Penn Treebank's, and the empty tag of a place beyond the sentence.
_TAGS = (
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP "
    "VBZ WDT WP WP$ WRB . , : -LRB- -RRB- `` '' $ HYPH "
)
_PLACES = {tag: place for place, tag in enumerate(_TAGS.split(" "))}


def context_numbers(columns: Columns, context: Context) -> Array:
    """A row for each markable. Words have no columns here, since a vocabulary numbers them."""
    if context == "vectors":
        return np.hstack([columns.word_vectors(name) for name in ("word_before", "head", "word_after")])
    if context != "tags":
        return np.zeros((len(columns), 0), np.float32)
    found = np.zeros((len(columns), 1 + 2 * len(_STEPS), len(_PLACES)), np.float32)
    for row, mention in zip(found, columns.mentions, strict=True):
        own = [(0, mention.words.tag[index]) for index in mention.span]
        around = [look(steps, "tag") for look in (mention.before, mention.after) for steps in _STEPS]
        for slot, tag in (*own, *enumerate(around, 1)):
            if tag in _PLACES:
                row[slot, _PLACES[tag]] = 1
    return found.reshape(len(columns), -1)
