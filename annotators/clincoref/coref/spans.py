"""Which stretches of a parse are markables."""

from collections.abc import Container, Iterator, Mapping
from typing import Any

from clincoref.text.words import Words

_CUT_BRANCHES = frozenset({"conj", "cc", "punct", "meta"})
_LEFT_MODIFIERS = frozenset(
    {"det", "predet", "poss", "possessive", "amod", "nn", "nmod", "num", "number", "quantmod", "hmod", "advmod"}
)
_BARRIERS = frozenset({":", ";", "(", ")", "[", "]", '"', ".", "?", "*"})
_NOUN_MODIFIERS = frozenset({"nn", "nmod", "amod", "hmod"})
_NOUN_ROLES = frozenset({"nsubj", "nsubjpass", "dobj", "pobj"})
_ADJECTIVES = frozenset({"JJ", "JJR", "JJS", "VBN"})
_INSIDE_PHRASE = frozenset({"DT", "PRP$", "POS", "JJ", "JJR", "JJS", "CD", "SYM"})
_LONGEST_LEFT = 14
_LONGEST_TAIL_CHARACTERS = 50


def dominated_phrases(words: Words) -> Iterator[range]:
    """The published markables: each noun with the words it dominates, and "it", "this" and "that" standing alone."""
    for head, tag in enumerate(words.tag):
        if tag.startswith("NN"):
            below, waiting = {head}, [head]
            while waiting:
                branches = [c for c in words.children[waiting.pop()] if words.label[c] not in _CUT_BRANCHES]
                waiting += [child for child in branches if child not in below]
                below.update(branches)
            governor = words.governor[head]
            side = [index for index in below if (index < governor) == (head < governor)]
            yield range(min(side), max(side) + 1)
        elif words.lower[head] == "it" or (words.lower[head] in ("this", "that") and _stands_alone(words, head)):
            yield range(head, head + 1)


class TrimmedPhrases:
    """Phrases as labellers mark them: determiner, modifiers, head, and the of/in/on phrases that identify it."""

    def __init__(self, rules: dict[str, Any]) -> None:
        self._pronouns = frozenset(rules["pronouns"])
        self._demonstratives = frozenset(rules["demonstratives"])
        self._nouns = frozenset(rules["nouns"])
        self._verbs = frozenset(rules["verbs"])
        self._skipped = frozenset(rules["skipped_heads"])
        self._inner_modifiers = frozenset(rules["inner_modifiers"])
        self._prepositions = frozenset(rules["prepositions"])
        self._barriers = _BARRIERS | frozenset(rules["negations"])

    def find(self, words: Words, terms: Mapping[int, int], sites: Container[int]) -> Iterator[range]:
        """Dictionary terms make up for the parser's slips: `terms` maps last word to first; `sites` are last words."""
        for head, (word, tag) in enumerate(zip(words.lower, words.tag, strict=True)):
            if word in self._pronouns:
                if tag.startswith(("PRP", "NN")) and (word != "i" or words.label[head].startswith("nsubj")):
                    yield range(head, head + 1)
            elif word in self._demonstratives:
                if _stands_alone(words, head):
                    yield range(head - (head > 0 and words.lower[head - 1] == "the"), head + 1)
            elif self._heads_phrase(words, head, head in terms):
                yield range(self._start(words, head, terms.get(head, head)), self._stop(words, head, sites))

    def _heads_phrase(self, words: Words, head: int, is_term: bool) -> bool:
        tag, label, word = words.tag[head], words.label[head], words.word[head]
        if words.lower[head] in self._skipped or (not word[0].isalnum() and not word.startswith("[**")):
            return False
        if self._is_mistaken_verb(words, head):
            return False
        if tag.startswith("NN"):
            if len(word) < 2:  # "Dr. X", "hepatitis B"
                return word.isupper() and label != "nn" and head > 0 and words.governor[head - 1] == head
            first_name = tag == "NNP" and label == "nn" and words.tag[words.governor[head]] == "NNP" and word.istitle()
            return is_term or not first_name
        if label in _NOUN_ROLES and (tag in ("JJ", "JJR") or (tag == "CD" and "/" in word)):
            return True
        if label in ("amod", "acomp", "hmod"):
            return words.lower[head] in self._nouns
        return words.lower[head] in self._nouns or (is_term and not _is_verb(words, head))

    def _is_mistaken_verb(self, words: Words, index: int) -> bool:
        return index > 0 and words.lower[index] in self._verbs and words.label[index] in ("root", "conj", "ccomp")

    def _start(self, words: Words, head: int, term_start: int) -> int:
        """Leftwards over determiner and modifiers. A noun that modifies another leaves most of them to that one."""
        # What was hung from a verb mistaken for a noun belongs to the subject before it.
        top = head + 1 if words.governor[head] == head + 1 and self._is_mistaken_verb(words, head + 1) else head
        is_modifier = words.label[head] in _NOUN_MODIFIERS and top == head
        start = head
        for index in range(head - 1, max(head - _LONGEST_LEFT, 0) - 1, -1):
            word, tag, governor = words.lower[index], words.tag[index], words.governor[index]
            if words.sentence[index] != words.sentence[head] or word in self._barriers:
                break
            if index == words.governor[head]:
                return (
                    index
                    if word == "left" and start == index + 1 and words.tag[start].startswith(("NN", "JJ"))
                    else start
                )
            own = index < governor <= top
            if index >= term_start or (is_modifier and word in self._inner_modifiers):
                start = index
            elif word in (",", "and", "or", "-", "/"):
                joins = index > 0 and words.tag[index - 1] in _ADJECTIVES and words.governor[index - 1] == head
                if not (joins or (word in "-/" and words.end[index - 1] == words.begin[index])):
                    break
            elif (own and words.label[index] in _LEFT_MODIFIERS) or (
                tag in _INSIDE_PHRASE and (own or not is_modifier)
            ):
                start = index
                if tag in ("DT", "PRP$"):
                    break
            else:
                break
        return start

    def _stop(self, words: Words, head: int, sites: Container[int]) -> int:
        last = head
        while last + 2 < len(words) and words.lower[last + 1] in self._prepositions:
            objects = [child for child in words.children[last + 1] if words.label[child] == "pobj" and child > last + 1]
            locates = bool(objects) and objects[0] in sites and words.tag[head].startswith("NN") and head not in sites
            if not objects or not (locates or head <= words.governor[last + 1] <= last):
                break
            too_far = words.end[objects[0]] - words.end[head] > _LONGEST_TAIL_CHARACTERS
            if too_far or words.tag[objects[0]] == "CD" or words.lower[objects[0]] in self._skipped:
                break
            last = objects[0]
        numbered = last == head and last + 1 < len(words) and words.governor[last + 1] == head
        return last + 1 + (numbered and words.tag[last + 1] == "CD" and not words.children[last + 1])


def _stands_alone(words: Words, index: int) -> bool:
    return words.tag[index] not in ("IN", "WDT", "RB") and words.label[index] not in ("det", "mark", "amod")


def _is_verb(words: Words, index: int) -> bool:
    return words.tag[index].startswith("VB") and any(
        words.label[child] in ("nsubj", "nsubjpass", "aux", "auxpass") for child in words.children[index]
    )
