"""Chaining the mentions of people."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from clincoref.coref import persons
from clincoref.coref.mention import Mention
from clincoref.coref.persons import PATIENT, PersonFinder

_SUBJECTS = ("nsubj", "nsubjpass")
_FARTHEST_OTHER = 6
_SIGNATURE_WORDS = 20
_KINDS_OF_RELATIVE = frozenset({"maternal", "paternal", "older", "younger", "elder", "twin", "oldest", "youngest"})


def chain_people(mentions: Sequence[Mention], finder: PersonFinder) -> list[list[Mention]]:
    people = [mention for mention in mentions if mention.person]
    tracker = _Tracker(people, finder)
    chains = defaultdict(list)
    for mention in people:
        if who := tracker.follow(mention):
            chains[who].append(mention)
    return [chain for chain in chains.values() if len(chain) > 1]


class _Tracker:
    """Goes through a note in order, naming who each mention is."""

    def __init__(self, people: Sequence[Mention], finder: PersonFinder) -> None:
        self._finder = finder
        self._patient_gender = _patient_gender(people)
        self._by_head = {mention.head_index: mention for mention in people}
        self._names: dict[tuple[str, str], str] = {}
        self._others: list[tuple[Mention, str]] = []
        self._genders: dict[str, str] = {}
        self._patient_is_subject = -1
        self._patient_was_named = False
        self._patient_is_adult = any(mention.head in finder.adults for mention in people[:3])
        self._addressee = PATIENT
        self._signer = next((mention for mention in reversed(people) if mention.person == persons.SIGNER), None)

    def follow(self, mention: Mention) -> str:
        who = self._who(mention)
        if who == PATIENT:
            self._patient_was_named = True
            if mention.label in _SUBJECTS or mention.person == PATIENT:
                self._patient_is_subject = mention.head_index
        elif who and mention.person not in (persons.AUTHOR, persons.TEAM) and not mention.plural:
            self._others = [*self._others[-_FARTHEST_OTHER:], (mention, who)]
            if mention.gender:
                self._genders.setdefault(who, mention.gender)
        return who

    def _who(self, mention: Mention) -> str:
        role = mention.person
        if not self._finder.follow_others:
            return self._named(mention) if role == persons.CLINICIAN else role.replace(persons.PATIENT_NAME, PATIENT)
        if mention.form != "pronoun" and self._only_describes(mention):
            return ""
        if role == persons.SIGNER:
            return persons.AUTHOR if mention is self._signer and _is_at_the_end(mention) else self._named(mention)
        if role == PATIENT and mention.form == "pronoun":
            return self._you(mention)
        if role == PATIENT:
            return "" if mention.ordinal == "other" else PATIENT
        if role == persons.THIRD_PERSON:
            return self._antecedent(mention)
        if role == persons.STAND_IN:
            return PATIENT if self._stands_for_patient(mention) else self._unnamed(mention)
        if role == persons.PATIENT_NAME and self._may_be_patient(mention):
            return PATIENT
        if role in (persons.PATIENT_NAME, persons.CLINICIAN):
            return self._named(mention)
        return self._unnamed(mention) if role == persons.OTHER else role

    def _only_describes(self, mention: Mention) -> bool:
        """A predicate ("is a 55-year-old man"), a label, a modifier ("patient education") or a first name."""
        role, is_modifier = mention.person, mention.label in ("nn", "amod")
        if role in (persons.PATIENT_NAME, persons.CLINICIAN, persons.SIGNER):
            return is_modifier and mention.governor in self._by_head and mention.governor == mention.head_index + 1
        is_label = mention.after() == ":" and role != persons.OTHER
        is_predicate = mention.label in ("attr", "oprd", "acomp") or (mention.label, role) == (
            "appos",
            persons.STAND_IN,
        )
        in_compound = is_modifier and mention.determiner == "none" and mention.after(1, "tag").startswith("NN")
        is_verb_next = mention.after(1, "word").islower() and (
            mention.after(1, "tag") == "NNS" or "/" in mention.after()  # "Patient reports", "Pt c/o"
        )
        return mention.in_heading or is_label or is_predicate or (in_compound and not is_verb_next)

    def _you(self, mention: Mention) -> str:
        """In a letter, it is the colleague who is greeted or thanked."""
        if self._addressee == PATIENT and mention.before() == "thank":
            self._addressee = "addressee"
        return self._addressee

    def _may_be_patient(self, mention: Mention) -> bool:
        return mention.gender in ("", self._patient_gender) and self._governing_person(mention) is None

    def _stands_for_patient(self, mention: Mention) -> bool:
        if mention.head in self._finder.children and self._patient_is_adult:
            return False
        introduces = not self._patient_was_named and (mention.determiner == "indefinite" or bool(mention.labels))
        return (introduces or mention.determiner in ("definite", "demonstrative")) and self._may_be_patient(mention)

    def _governing_person(self, mention: Mention) -> Mention | None:
        """The relative or professional that this renames, as in "his neurologist, Dr. Ito"."""
        other = self._by_head.get(mention.governor) if mention.label == "appos" else None
        return other if other and other.person == persons.OTHER else None

    def _named(self, mention: Mention) -> str:
        name = self._finder.name_of(mention)
        if not name:
            return ""
        role = self._governing_person(mention)
        new = self._unnamed(role) if role else f"{mention.person} {name[-1]}"
        who = self._names.setdefault((mention.person, name[-1]), new)
        if "dear" in (mention.before(), mention.words.lower[mention.span.start]):
            self._addressee = who
        return who

    def _unnamed(self, mention: Mention) -> str:
        if mention.negated or mention.generic:
            return ""
        head = self._finder.synonyms.get(mention.head, mention.head)
        who = " ".join([*sorted(mention.modifiers & _KINDS_OF_RELATIVE), head, "s" * mention.plural])
        if mention.determiner == "indefinite" or mention.ordinal or mention.words.tag[mention.span.start] == "CD":
            self._names[persons.OTHER, who] = f"{who} {mention.begin}"
        return self._names.get((persons.OTHER, who), who)

    def _antecedent(self, pronoun: Mention) -> str:
        """The patient, unless the gender forbids it or someone else has just become the subject."""
        possible = [
            (other, who)
            for other, who in reversed(self._others)
            if self._genders.get(who, pronoun.gender) == pronoun.gender and other.head_index < pronoun.head_index
        ]
        if pronoun.gender != self._patient_gender:
            return possible[0][1] if possible else pronoun.gender
        owns_person = pronoun.label == "poss" and pronoun.governor in self._by_head
        for other, who in possible[:1]:
            in_focus = other.label in _SUBJECTS and other.head_index > self._patient_is_subject
            near = pronoun.sentence - other.sentence <= 1 and pronoun.section == other.section
            if in_focus and near and not owns_person and self._keeps_focus(other, pronoun):
                return who
        return PATIENT

    @staticmethod
    def _keeps_focus(other: Mention, pronoun: Mention) -> bool:
        """Seldom: "Her mother came, and she agrees", "Dr. Ito came. He thinks", the dead, and family history."""
        if pronoun.section_id == "family_history" or (other.governor_lemma == "die" and pronoun.label in _SUBJECTS):
            return True
        if pronoun.sentence == other.sentence:
            return pronoun.label in _SUBJECTS and pronoun.before() == "and"
        return pronoun.label in _SUBJECTS and pronoun.under_attitude and other.person != persons.OTHER


def _is_at_the_end(mention: Mention) -> bool:
    return len(mention.words) - mention.head_index < _SIGNATURE_WORDS


def _patient_gender(people: Sequence[Mention]) -> str:
    """By vote. Whoever has relatives, or is introduced by title or as "a woman", is most likely the patient."""
    by_head = {mention.head_index for mention in people}
    votes: Counter[str] = Counter()
    for mention in people:
        if mention.person in (persons.PATIENT_NAME, persons.STAND_IN) and mention.gender:
            votes[mention.gender] += 2 if votes else 5
        elif mention.person == persons.THIRD_PERSON:
            votes[mention.gender] += 3 if mention.label == "poss" and mention.governor in by_head else 1
    return votes.most_common(1)[0][0] if votes else ""
