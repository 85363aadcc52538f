"""Features of an anaphor and an antecedent, by family. A model names those that it uses."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from clincoref.coref.columns import Pairs
from clincoref.coref.knowledge import GROUPS
from clincoref.coref.weights import Array

Feature = Callable[[Pairs], Array]


def _same_head(p: Pairs) -> Array:
    return p.same("head") & ~p.anaphor("is_pronoun")


def _substring(p: Pairs) -> Array:
    """One's words stand together inside the other's."""
    strings = p.columns.raw("string")
    found = _same_head(p) & ((p.only_anaphor("all_words") == 0) | (p.only_antecedent("all_words") == 0))
    anaphors, antecedents = np.broadcast_arrays(p.anaphors, p.antecedents)
    doubtful = found & ~p.same("string")
    pairs = zip(anaphors[doubtful].tolist(), antecedents[doubtful].tolist(), strict=True)
    found[doubtful] = [
        f" {strings[i]} " in f" {strings[j]} " or f" {strings[j]} " in f" {strings[i]} " for i, j in pairs
    ]
    return found


def _antecedent_in(group: str, p: Pairs) -> Array:
    return p.antecedent("group_bits") >> GROUPS.index(group) & 1


def _groups_are(own: str, theirs: str, p: Pairs) -> Array:
    return p.anaphor("group_bits") >> GROUPS.index(own) & _antecedent_in(theirs, p)


def _preference(p: Pairs) -> Array:
    by_group = [p.columns.preferences[p.anaphors, place] * _antecedent_in(g, p) for place, g in enumerate(GROUPS)]
    return np.max(by_group, axis=0) * p.anaphor("is_pronoun")


def _agree(name: str, p: Pairs) -> Array:
    return p.agree(name)


def _rivals(p: Pairs) -> Array:
    """How many mentions of the antecedent's group stand between the two."""
    counts, group = p.columns.group_counts, p.antecedent("group_number")
    return counts[p.anaphors - 1, group] - counts[p.antecedents, group]


def _pronoun_agrees(p: Pairs) -> Array:
    return p.anaphor("is_pronoun") & p.agree("plural") & ~p.antecedent("is_time") & ~p.antecedent("is_modifier")


def _nearer_arguments(p: Pairs) -> Array:
    """How many subjects and objects of the anaphor's number stand between the two."""
    arguments, plural = p.columns.values("is_argument"), p.columns.values("plural")
    counts = np.cumsum([arguments & ~plural, arguments & plural], axis=1)
    number = p.anaphor("plural").astype(int)
    return counts[number, p.anaphors - 1] - counts[number, p.antecedents]


def _governs(p: Pairs) -> Array:
    return p.anaphor("governor") == p.antecedent("head_index")


def _words_between(p: Pairs) -> Array:
    return p.anaphor("first") - p.antecedent("stop")


def _log(count: Array) -> Array:
    return np.log1p(np.maximum(count, 0), dtype=np.float32) / 3


PUBLISHED: dict[str, dict[str, Feature]] = {
    "strings": {
        "same_string": lambda p: _same_head(p) & p.same("string"),
        "same_first_word": lambda p: _same_head(p) & p.same("first_word"),
        "same_last_word": lambda p: _same_head(p) & p.same("last_word"),
        "same_bare_string": lambda p: _same_head(p) & p.same("bare_string"),
        "shared_word": lambda p: _same_head(p) & (p.shared("all_words") > 1),
        "substring": _substring,
        "unshared_words": lambda p: _same_head(p) * (p.only_anaphor("all_words") + p.only_antecedent("all_words")) / 10,
    },
    "agreement": {
        f"agree_{name}": partial(_agree, name) for name in ("is_demonstrative", "is_definite", "gender", "plural")
    },
    "head": {"same_head": _same_head},
    "section": {
        "antecedent_in_header": lambda p: p.antecedent("in_header"),
        "header_just_before": lambda p: p.antecedent("in_header") & (p.gap("paragraph") == 1),
    },
    "umls": {
        "antecedent_has_concept": lambda p: p.antecedent("has_concept"),
        "both_have_concepts": lambda p: p.anaphor("has_concept") & p.antecedent("has_concept"),
        "shared_concept": lambda p: p.shared("all_concepts") > 0,
        "shared_semantic_type": lambda p: p.shared("semantic_types") > 0,
        "anaphor_is_broader": lambda p: p.shared("concepts", "ancestors") > 0,
        "anaphor_is_narrower": lambda p: p.shared("ancestors", "concepts") > 0,
        **{f"antecedent_{group}": partial(_antecedent_in, group) for group in GROUPS},
    },
    "group_pairs": {f"{own}_after_{theirs}": partial(_groups_are, own, theirs) for own in GROUPS for theirs in GROUPS},
    "salience": {"antecedent_salience": lambda p: p.antecedent("salience")},
    "attributes": {
        f"agree_{name}": partial(_agree, name)
        for name in ("negated", "uncertain", "generic", "historical", "subject", "is_time")
    },
    "embeddings": {"head_cosine": lambda p: p.cosine("head_vectors")},
    "preference": {"preference": _preference},
}

ADDED: dict[str, dict[str, Feature]] = {
    "wording": {
        "phrase_cosine": lambda p: p.cosine("phrase_vectors"),
        "shared_modifiers": lambda p: _log(p.shared("modifiers")) * 3,
        "new_modifiers": lambda p: _log(p.only_anaphor("modifiers")) * 3,
        "dropped_modifiers": lambda p: _log(p.only_antecedent("modifiers")) * 3,
        "no_new_words": lambda p: p.only_anaphor("content_words") == 0,
        "no_dropped_words": lambda p: p.only_antecedent("content_words") == 0,
        "disjoint_modifiers": lambda p: p.disjoint("modifiers") & (p.shared("sites") == 0),
        "head_was_modifier": lambda p: p.shared("heads", "modifiers") > 0,
        "modifier_was_head": lambda p: p.shared("modifiers", "heads") > 0,
        "acronym": lambda p: p.same("head", "initials") | p.same("initials", "head"),
        "same_head_start": lambda p: p.same("head_start"),
        "same_pronoun": lambda p: p.same("head") & p.anaphor("is_pronoun"),
        "same_longest_concept": lambda p: p.shared("concepts") > 0,
        "other_concept": lambda p: p.disjoint("concepts"),
        "shared_ancestor": lambda p: p.shared("ancestors") > 0,
        "same_group": lambda p: p.same("group"),
        "other_group": lambda p: p.differ("group"),
    },
    "conflicts": {
        "same_side": lambda p: p.same("side"),
        "other_side": lambda p: p.differ("side"),
        "same_nearby_side": lambda p: p.same("nearby_side"),
        "other_nearby_side": lambda p: p.differ("nearby_side"),
        "same_site": lambda p: p.shared("sites") > 0,
        "other_site": lambda p: p.disjoint("sites"),
        "same_nearby_site": lambda p: p.shared("nearby_sites") > 0,
        "other_nearby_site": lambda p: p.disjoint("nearby_sites"),
        "same_head_and_site": lambda p: _same_head(p) & (p.shared("sites") > 0),
        "same_head_other_site": lambda p: _same_head(p) & p.disjoint("sites"),
        "same_size": lambda p: p.shared("sizes") > 0,
        "other_size": lambda p: p.disjoint("sizes"),
        "same_nearby_size": lambda p: p.shared("nearby_sizes") > 0,
        "other_nearby_size": lambda p: p.disjoint("nearby_sizes"),
        "same_nearby_time": lambda p: p.same("nearby_time"),
        "other_nearby_time": lambda p: p.differ("nearby_time"),
        "same_label": lambda p: p.shared("labels") > 0,
        "other_label": lambda p: p.disjoint("labels"),
        "same_ordinal": lambda p: p.same("ordinal"),
        "agree_ordinal": lambda p: p.agree("ordinal"),
        "other_ordinal": lambda p: p.differ("ordinal"),
        "same_item": lambda p: p.same("item"),
        "other_item": lambda p: p.differ("item"),
    },
    "context": {
        "same_sentence_text": lambda p: p.same("sentence_text") & (p.gap("sentence") > 0),
        "topic_cosine": lambda p: p.cosine("topic_vectors"),
        "same_word_before": lambda p: p.same("word_before"),
        "same_word_after": lambda p: p.same("word_after"),
        "same_governor_word": lambda p: p.same("governor_lemma"),
        "same_role": lambda p: p.same("label"),
    },
    "syntax": {
        "nested": lambda p: _words_between(p) < 0,
        "adjacent": lambda p: (_words_between(p) >= 0) & (_words_between(p) <= 1),
        "bracketed": lambda p: (_words_between(p) == 1) & p.anaphor("is_bracketed"),
        "after_colon": lambda p: (_words_between(p) == 1) & p.anaphor("follows_colon"),
        "apposition": lambda p: _governs(p) & p.anaphor("is_apposition"),
        "conjunct": lambda p: _governs(p) & p.anaphor("is_conjunct"),
        "same_governor": lambda p: (p.gap("governor") == 0) & (p.anaphor("governor") >= 0),
    },
    "pronouns": {
        "pronoun_agrees": _pronoun_agrees,
        "pronoun_after_subject": lambda p: _pronoun_agrees(p) & p.antecedent("is_subject") & (p.gap("sentence") < 2),
        "pronoun_after_argument": lambda p: _pronoun_agrees(p) & p.antecedent("is_argument") & (p.gap("sentence") < 2),
        "pronoun_after_nearest": lambda p: (
            _pronoun_agrees(p) & p.antecedent("is_argument") & (_nearer_arguments(p) == 0)
        ),
        "pronoun_distance": lambda p: p.anaphor("is_pronoun") * _log(np.minimum(p.gap("sentence"), 10)) * 3,
        "pronoun_in_same_clause": lambda p: p.anaphor("is_pronoun") & (p.gap("governor") == 0),
    },
    "distance": {
        "same_sentence": lambda p: p.gap("sentence") == 0,
        "previous_sentence": lambda p: p.gap("sentence") == 1,
        "sentences_between": lambda p: _log(np.minimum(p.gap("sentence"), 60)),
        "mentions_between": lambda p: _log(np.minimum(p.anaphors - p.antecedents, 200)),
        "rivals_between": lambda p: _log(np.minimum(_rivals(p), 40)),
        "nearest_of_its_group": lambda p: _rivals(p) == 0,
        "last_with_its_head": lambda p: p.columns.following("head")[p.antecedents] >= p.anaphors,
        "same_paragraph": lambda p: p.gap("paragraph") == 0,
        "same_section": lambda p: p.gap("section") == 0,
    },
}

PAIR_FEATURES = {name: feature for family in (PUBLISHED | ADDED).values() for name, feature in family.items()}


def pair_matrix(pairs: Pairs, names: Sequence[str]) -> Array:
    """One plane a feature, with a row for each anaphor and a column for each of its antecedents."""
    matrix = np.empty((len(names), *pairs.antecedents.shape), np.float32)
    for plane, name in zip(matrix, names, strict=True):
        plane[:] = PAIR_FEATURES[name](pairs)
    return matrix
