"""The `concepts` annotator."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import FS, remove, select
from clincoref.cas.concepts import GROUPS, concept_mentions
from clincoref.cas.records import write_record
from clincoref.engine.annotator import Annotator
from clincoref.engine.parameters import parameter
from clincoref.terminology.dictionary import BUILT_IN, Concept, Dictionary
from clincoref.terminology.matcher import LOOKUP_RULES, Match, Matcher

_BY_DICTIONARY = 1

log = logging.getLogger(__name__)


class Concepts(Annotator):
    """Marks disorders, findings, procedures, drugs, anatomy, devices and labs with their dictionary concepts."""

    reads = (types.SENTENCE, types.TOKEN)
    writes = types.CONCEPT_MENTIONS
    updates = (types.PAIRS, types.LOCATION_OF)

    dictionary: Path = parameter(
        default=BUILT_IN, help="a compiled dictionary", built_by="clincoref dictionary OUTPUT --bsv FILE"
    )
    rules: Path = parameter(default=LOOKUP_RULES, help="which single words and nested terms count")
    overwrite: bool = parameter(default=False, help="replace the concept mentions that the input has")

    def initialize(self) -> None:
        dictionary = Dictionary(self.dictionary)
        self._release = dictionary.release
        self._matcher = Matcher(dictionary, self.rules)
        log.info("dictionary: %s", self._release)

    def process(self, cas: Cas) -> None:
        existing = concept_mentions(cas)
        if existing and not self.overwrite:
            return
        remove(cas, [*_locations_of(cas, existing), *existing])
        tags = {token.begin: token.partOfSpeech for token in cas.select(types.TOKEN)}
        _annotate(cas, look_up(cas, self._matcher, tags))
        write_record(cas, "concepts", {"dictionary": self._release})


def look_up(cas: Cas, matcher: Matcher, tags: Mapping[int, str]) -> Iterable[Match]:
    """`tags` are the parts of speech, by where each token begins."""
    sentences = [(sentence.begin, sentence.end) for sentence in select(cas, types.SENTENCE)]
    return matcher.find(cas.sofa_string, sentences, lambda begin: (tags.get(begin) or "NN").startswith("NN"))


def _locations_of(cas: Cas, mentions: Iterable[FS]) -> list[FS]:
    """A relation that outlived its mention would count the finding's site twice."""
    going = set(map(id, mentions))
    return [
        relation
        for relation in cas.select(types.LOCATION_OF)
        if any(end is not None and id(end.argument) in going for end in (relation.arg1, relation.arg2))
    ]


def _annotate(cas: Cas, matches: Iterable[Match]) -> None:
    """One mention for each group of each match. The mentions of a concept share its UmlsConcepts."""
    array = cas.typesystem.get_type("uima.cas.FSArray")
    mention_types = {name: cas.typesystem.get_type(group.mention_type) for name, group in GROUPS.items()}
    written: dict[tuple[Concept, ...], dict[str, list[FS]]] = {}
    for begin, end, concepts in matches:
        if (by_group := written.get(concepts)) is None:
            by_group = written[concepts] = _umls_concepts(cas, concepts)
        for group, members in by_group.items():
            mention = mention_types[group](
                begin=begin,
                end=end,
                typeID=GROUPS[group].type_id,
                discoveryTechnique=_BY_DICTIONARY,
                ontologyConceptArr=array(elements=members.copy()),
            )
            cas.add(mention)


def _umls_concepts(cas: Cas, concepts: Iterable[Concept]) -> dict[str, list[FS]]:
    """By group, one structure for each semantic type of each concept, as in cTAKES."""
    umls_concept = cas.typesystem.get_type(types.UMLS_CONCEPT)
    by_group: dict[str, list[FS]] = {}
    for concept in concepts:
        by_group.setdefault(concept.group, []).extend(
            umls_concept(
                cui=concept.cui or None,
                tui=tui,
                preferredText=concept.name or None,
                codingScheme=concept.scheme or ("UMLS" if concept.cui else None),
                code=concept.code or concept.cui or None,
            )
            for tui in concept.tuis
        )
    return by_group
