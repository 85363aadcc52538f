"""The resolver families: for each method of scoring, the decoders that can turn its scores into chains."""

from collections.abc import Iterable
from functools import partial
from typing import Literal, Protocol

from clincoref.coref.columns import Columns
from clincoref.coref.decoders import best_accepted, first_accepted, join_chains, link_mentions, search_bell_tree
from clincoref.coref.linear import Decoder, LinearResolver, Scorer
from clincoref.coref.links import Link
from clincoref.coref.pronouns import Rule, by_salience, by_tree_search
from clincoref.coref.ranking import RankingResolver
from clincoref.coref.weights import Weights
from clincoref.errors import SetupError, unknown

Method = Literal["network", "sieve", "pair", "synchronous", "mention_ranking", "cluster_ranking"]
DecoderName = Literal["closest_first", "best_first", "ilp", "greedy", "beam", "hobbs", "lappin_leass"]


class Resolves(Protocol):
    def resolve(self, columns: Columns, threshold: float) -> Iterable[Link]:
        """The links of at least one mention, in text order."""


def _by_integer_program(scorer: Scorer) -> list[Link]:
    from clincoref.coref.partition import partition_mentions  # scipy's optimisers are slow to import

    return partition_mentions(scorer)


_OVER_MENTIONS: dict[str, Decoder] = {
    "best_first": partial(link_mentions, best_accepted),
    "closest_first": partial(link_mentions, first_accepted),
    "ilp": _by_integer_program,
}
_OVER_CHAINS: dict[str, Decoder] = {
    "best_first": partial(join_chains, best_accepted),
    "greedy": partial(join_chains, first_accepted),
    "beam": search_bell_tree,
}
PRONOUN_RULES: dict[str, Rule] = {"lappin_leass": by_salience, "hobbs": by_tree_search}

CHAIN_METHODS = ("synchronous", "cluster_ranking")
RANKING_METHODS = ("mention_ranking", "cluster_ranking")
# A method's usual decoder comes first.
DECODERS: dict[str, tuple[str, ...]] = {
    "network": ("best_first",),
    "sieve": tuple(PRONOUN_RULES),
    "pair": tuple(_OVER_MENTIONS),
    "synchronous": ("greedy", "best_first", "beam"),
    "mention_ranking": tuple(_OVER_MENTIONS),
    "cluster_ranking": tuple(_OVER_CHAINS),
}


def decoder_of(method: str, decoder: str | None) -> str:
    if method not in DECODERS:
        raise SetupError(unknown("method", method, DECODERS))
    if decoder and decoder not in DECODERS[method]:
        raise SetupError(f"the method '{method}' has no decoder '{decoder}'. It takes {' or '.join(DECODERS[method])}")
    return decoder or DECODERS[method][0]


def trained_resolver(weights: Weights, method: str, decoder: str | None) -> Resolves:
    decoder = decoder_of(method, decoder)
    if method == "network":
        return RankingResolver(weights)
    return LinearResolver(weights, (_OVER_CHAINS if method in CHAIN_METHODS else _OVER_MENTIONS)[decoder])
