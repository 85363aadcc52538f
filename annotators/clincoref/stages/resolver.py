"""The `resolver` annotator."""

from pathlib import Path
from typing import Any

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.chains import CHAIN_TYPES, add_chain, remove_chains, select_chains
from clincoref.cas.records import write_record
from clincoref.coref.columns import Columns
from clincoref.coref.families import PRONOUN_RULES, DecoderName, Method, Resolves, decoder_of, trained_resolver
from clincoref.coref.knowledge import Knowledge
from clincoref.coref.links import Verdict, chains_of
from clincoref.coref.mention import Mention
from clincoref.coref.mention_features import MENTION_FEATURES
from clincoref.coref.numbers import NUMBER_FEATURES
from clincoref.coref.pair_features import PAIR_FEATURES
from clincoref.coref.ranking import RankingResolver
from clincoref.coref.sieve import Sieve
from clincoref.coref.weights import DEFAULT_MODEL, load_weights, require_features
from clincoref.engine.parameters import parameter
from clincoref.errors import SetupError
from clincoref.files import RESOURCES, read_rules
from clincoref.stages.mention_table import TABLE_READS, TABLE_USES, MentionStage

_SIEVE_THRESHOLD = 0.4


class Resolver(MentionStage):
    """Chains the markables that are not people, by the method that its model was trained for.

    It replaces the input's chains. A model that has learnt to chain people chains them too.
    """

    reads = TABLE_READS
    uses = (*TABLE_USES, types.MARKABLE_SALIENCE)
    writes = CHAIN_TYPES
    updates = (types.PAIRS,)

    model: Path = parameter(default=DEFAULT_MODEL, help="the folder of a trained model", built_by="clincoref train")
    threshold: float | None = parameter(
        default=None, help="the confidence, from 0 to 1, that a link needs, instead of the model's own"
    )
    method: Method | None = parameter(
        default=None, help="the family, if not the model's own: the sieve, or one for `clincoref train` to train"
    )
    decoder: DecoderName | None = parameter(default=None, help="how scores become chains, instead of the model's way")
    sieve_rules: Path = parameter(default=RESOURCES / "rules/sieve.toml", help="the passes of the sieve")

    def initialize(self) -> None:
        super().initialize()
        self._knowledge = Knowledge(self.model, self.terminology.ancestors)
        self._resolver = self._sieve() if self.method == "sieve" else self._trained()
        self._threshold = self.description["threshold"] if self.threshold is None else self.threshold
        if not 0 <= self._threshold <= 1:
            raise SetupError(f"parameter 'threshold' takes a number from 0 to 1, not {self._threshold}")

    def _sieve(self) -> Resolves:
        decoder = decoder_of("sieve", self.decoder)
        self.description: dict[str, Any] = {"method": "sieve", "version": decoder, "threshold": _SIEVE_THRESHOLD}
        return Sieve(read_rules(self.sieve_rules), PRONOUN_RULES[decoder])

    def _trained(self) -> Resolves:
        weights = load_weights(self.model, "resolver")
        self.description = weights.description
        method = self.description["method"]
        if self.method not in (None, method):
            raise SetupError(
                f"{self.model} holds the method '{method}', not '{self.method}'. Train one with "
                "`clincoref train CORPUS OUTPUT --pipeline THIS_PIPELINE`, and run OUTPUT/pipeline.piper"
            )
        require_features(self.model, self.description["pair_features"], PAIR_FEATURES)
        require_features(self.model, self.description["vocabulary"], MENTION_FEATURES)
        require_features(self.model, self.description.get("numbers", ()), NUMBER_FEATURES)
        if self._knowledge.version != self.description["words"]:
            raise SetupError(f"{self.model}: the resolver was trained with other word vectors than those beside it")
        return trained_resolver(weights, method, self.decoder or self.description.get("decoder"))

    def process(self, cas: Cas) -> None:
        remove_chains(cas, select_chains(cas), singletons=True)
        mentions = self._mentions(cas)
        links = list(self._resolver.resolve(Columns(mentions, self._knowledge), self._threshold)) if mentions else []
        record = {"model": f"{self.description['method']} {self.description['version']}"}
        for chain in chains_of(links):
            members = [mentions[chain[0].antecedent], *(mentions[link.anaphor] for link in chain)]
            confidences = [round(link.confidence, 4) for link in chain]
            add_chain(cas, [m.source for m in members], confidences, (m.group for m in members))
            for link in chain:
                anaphor = mentions[link.anaphor]
                record[reason_key(anaphor.begin, anaphor.end)] = " ".join(link.evidence) or "context"
        write_record(cas, "resolver", record)

    def explain(self, cas: Cas, first: tuple[int, int], second: tuple[int, int]) -> Verdict:
        """Why the later of two markables did or did not join the chain of the earlier."""
        if not isinstance(self._resolver, RankingResolver):
            raise SetupError(f"only the method 'network' explains itself, not '{self.description['method']}'")
        mentions = self._mentions(cas)
        places = {(mention.begin, mention.end): index for index, mention in enumerate(mentions)}
        if first == second or first not in places or second not in places:
            raise SetupError("expected the spans of two markables that are not people, in a CAS that was resolved")
        antecedent, anaphor = sorted((places[first], places[second]))
        return self._resolver.explain(Columns(mentions, self._knowledge), self._threshold, anaphor, antecedent)

    def _mentions(self, cas: Cas) -> list[Mention]:
        return [mention for mention in self.mention_table(cas) if not mention.person or self.description.get("people")]


def reason_key(begin: int, end: int) -> str:
    """The name under which the reason for a mention's link is recorded. Offsets are in code points."""
    return f"reason {begin}-{end}"
