"""Two classic rules for pronouns, on dependency trees. Each puts a pronoun's possible antecedents in order."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import takewhile

from clincoref.coref.mention import Mention
from clincoref.text.words import TOP

_SENTENCES_BACK = 2
_MOST_MENTIONS_BACK = 60
_DEEPEST = 30

ChainOf = Callable[[int], Hashable]
Rule = Callable[[Sequence[Mention], int, ChainOf, Mapping[str, float]], list[int]]


def by_tree_search(mentions: Sequence[Mention], anaphor: int, _chain: ChainOf, _: Mapping[str, float]) -> list[int]:
    """Hobbs 1978: climb from the pronoun, searching breadth first at each level; then each earlier sentence alike."""
    pronoun = mentions[anaphor]
    heights = {word: height for height, word in enumerate(_path_up(pronoun))}

    def turn(index: int) -> tuple[int, int, int, int]:
        path = _path_up(mention := mentions[index])
        climbed = next((heights[word] for word in path if word in heights), _DEEPEST)
        return pronoun.sentence - mention.sentence, climbed, len(path), mention.head_index

    return sorted(_possible(mentions, anaphor), key=turn)


def by_salience(
    mentions: Sequence[Mention], anaphor: int, chain_of: ChainOf, weights: Mapping[str, float]
) -> list[int]:
    """Lappin and Leass 1994: roles earn weight, which halves with each sentence and adds up over a chain."""
    pronoun, possible = mentions[anaphor], _possible(mentions, anaphor)
    totals: dict[Hashable, float] = defaultdict(float)
    for index in possible:
        mention = mentions[index]
        above = _path_up(mention)[1:]
        inside_noun = any(mention.words.tag[word].startswith("NN") for word in above[:2])
        adverbial = mention.label == "pobj" and not inside_noun
        weight = weights["recency"] + weights.get(mention.label, 0)
        weight += weights["head_noun"] * (not inside_noun) + weights["not_adverbial"] * (not adverbial)
        totals[chain_of(index)] += weight / 2 ** (pronoun.sentence - mention.sentence)

    def salience(index: int) -> float:
        return totals[chain_of(index)] + weights["same_role"] * (mentions[index].label == pronoun.label)

    return sorted(possible, key=salience, reverse=True)


def _possible(mentions: Sequence[Mention], anaphor: int) -> list[int]:
    """The nearest first: those that agree in number, and that syntax does not rule out."""
    pronoun = mentions[anaphor]
    if _is_dummy(pronoun):
        return []
    earlier = range(anaphor - 1, max(anaphor - _MOST_MENTIONS_BACK, 0) - 1, -1)
    recent = takewhile(lambda index: pronoun.sentence - mentions[index].sentence <= _SENTENCES_BACK, earlier)
    return [index for index in recent if _may_stand_for(pronoun, mentions[index])]


def _may_stand_for(pronoun: Mention, mention: Mention) -> bool:
    if mention.plural != pronoun.plural or mention.form == "time" or mention.in_heading or mention.label == "nn":
        return False
    same_verb = mention.governor == pronoun.governor != TOP
    return mention.end <= pronoun.begin and same_verb == pronoun.head.endswith(("self", "selves"))


def _is_dummy(pronoun: Mention) -> bool:
    """As in "it was decided to operate" and "it is likely that"."""
    words = pronoun.words
    is_subject = pronoun.head == "it" and pronoun.label.startswith("nsubj") and pronoun.governor != TOP
    return is_subject and any(
        words.label[word] in ("ccomp", "xcomp") and word > pronoun.governor for word in words.children[pronoun.governor]
    )


def _path_up(mention: Mention) -> list[int]:
    """From its head word to the top of the tree. Another tool's parse may have cycles."""
    path = [mention.head_index]
    while len(path) < _DEEPEST and (above := mention.words.governor[path[-1]]) != TOP:
        path.append(above)
    return path
