"""The `people` annotator."""

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import add
from clincoref.cas.chains import CHAIN_TYPES, add_chain, chain_members, remove_chains, select_chains
from clincoref.cas.memo import forget
from clincoref.cas.syntax import syntax_of
from clincoref.coref.person_chains import chain_people
from clincoref.stages.mention_table import TABLE_READS, TABLE_USES, MentionStage

_A_PERSONS_ATTRIBUTES = {"polarity": 1, "subject": "patient", "confidence": 1.0}


class People(MentionStage):
    """Chains the mentions of the patient, the author, clinicians and relatives, by patterns.

    It replaces only the input's chains of people, and adds a markable for each personal pronoun that has none.
    """

    reads = TABLE_READS
    uses = (*TABLE_USES, types.CHAIN)
    updates = (types.MARKABLE, *CHAIN_TYPES)

    def process(self, cas: Cas) -> None:
        self._mark_pronouns(cas)
        mentions = self.mention_table(cas)
        people = {(mention.begin, mention.end) for mention in mentions if mention.person}
        old, taken = [], set()
        for chain in select_chains(cas):
            spans = [(member.begin, member.end) for member in chain_members(chain)]
            if 2 * sum(span in people for span in spans) > len(spans):
                old.append(chain)
            else:
                taken.update(spans)
        remove_chains(cas, old)
        free = [mention for mention in mentions if (mention.begin, mention.end) not in taken]
        for members in chain_people(free, self.persons):
            add_chain(cas, [mention.source for mention in members], [1.0] * (len(members) - 1), ())

    def _mark_pronouns(self, cas: Cas) -> None:
        words = syntax_of(cas)
        marked = {(markable.begin, markable.end) for markable in cas.select(types.MARKABLE)}
        for index, tag in enumerate(words.tag):
            if tag in ("PRP", "PRP$") and (span := (words.begin[index], words.end[index])) not in marked:
                word = words.lower[index]
                if word in self.persons.roles and (word != "i" or words.label[index].startswith("nsubj")):
                    add(cas, types.MARKABLE, begin=span[0], end=span[1], **_A_PERSONS_ATTRIBUTES)
                    forget(cas, [types.MARKABLE])
