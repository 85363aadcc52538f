"""Telling which mentions are people, by patterns and with no list of names."""

from collections.abc import Sequence
from typing import Any

from clincoref.coref.mention import Mention

AUTHOR, TEAM, PATIENT, THIRD_PERSON, OTHER = "author", "team", "patient", "third_person", "other"
STAND_IN = "stand_in"
"""A noun such as "woman", which most often means the patient."""
PATIENT_NAME, CLINICIAN = "patient_name", "clinician"
SIGNER = "signer"
"""A name and degree that stand alone, as in a signature."""


class PersonFinder:
    def __init__(self, rules: dict[str, Any]) -> None:
        self.follow_others: bool = rules["follow_others"]
        self.synonyms: dict[str, str] = rules["synonyms"]
        self.adults, self.children = frozenset(rules["adults"]), frozenset(rules["children"])
        self.roles = {word: role for role, words in rules["roles"].items() for word in words}
        self._genders = {word: gender for gender, words in rules["genders"].items() for word in words}
        self._titles = dict.fromkeys(rules["patient_titles"], PATIENT_NAME)
        self._titles |= dict.fromkeys(rules["clinician_titles"], CLINICIAN)
        self._degrees = frozenset(rules["degrees"])
        self._patient_labels = frozenset(rules["patient_labels"])

    def identify(self, mentions: Sequence[Mention]) -> None:
        """Set `person` and `gender`. A name found once is known wherever it stands."""
        named: dict[str, Mention] = {}
        maybe_names = []
        for mention in mentions:
            word = mention.words.word[mention.head_index]
            if mention.head in self.roles:
                if self._is_meant(mention, word):
                    mention.person, mention.gender = self.roles[mention.head], self._genders.get(mention.head, "")
            elif self.follow_others and _has_age(mention):
                mention.person = STAND_IN
            elif mention.form != "time" and (word[0].isupper() or word.startswith("[**")):
                self._identify_name(mention)
                if mention.person:
                    named = dict.fromkeys(self.name_of(mention), mention) | named
                elif not mention.group or word.istitle():
                    maybe_names.append(mention)
        for mention in maybe_names if self.follow_others else ():
            if known := named.get(mention.words.lower[mention.head_index]):
                mention.person, mention.gender = known.person, known.gender

    def name_of(self, mention: Mention) -> list[str]:
        """The words of a name, without title or degree."""
        name: list[str] = []
        for index in range(mention.span.start, mention.head_index + 1):
            word = mention.words.word[index]
            if word.lower() in self._titles or (mention.words.tag[index] == "DT" and index < mention.head_index):
                name.clear()
            elif (word[0] == "[" or word[0].isupper()) and word.lower() not in self._degrees:
                name.append(word.lower())
        return name

    def _is_meant(self, mention: Mention, word: str) -> bool:
        """Not the ultrasound "US", the gene "HER 2", "PT" the therapy or test, nor patients in general."""
        if word == "HER" and mention.after()[:1] in ("2", "-", "/"):
            return False
        if word in ("US", "PT", "ME"):
            return mention.label.startswith("nsubj") and mention.after().isupper()
        return not (mention.plural and mention.form != "pronoun" and self.roles[mention.head] != OTHER)

    def _identify_name(self, mention: Mention) -> None:
        words, head = mention.words, mention.head_index
        for index in range(head - 1, max(head - 4, mention.sentence_span.start - 1), -1):
            if (title := words.lower[index]) in self._titles and words.word[index][0].isupper():
                if title[-1] == "." or words.word[index].istitle():
                    mention.person, mention.gender = self._titles[title], self._genders.get(title, "")
                return
            if title != "." and not words.word[index][0].isupper():
                break
        if not self.follow_others or mention.determiner != "none":
            return
        if mention.after(2 if mention.after() == "," else 1) in self._degrees:
            mention.person = SIGNER if not mention.before() or mention.before() == ":" else CLINICIAN
        elif words.tag[head] == "NNP":
            labelled = not mention.group and mention.before() == ":" and mention.before(2) in self._patient_labels
            if labelled or self._is_introduced(mention):
                mention.person = PATIENT_NAME

    def _is_introduced(self, mention: Mention) -> bool:
        """As in "Wayne Taylor is a 66-year-old man"."""
        words = mention.words
        siblings = words.children[mention.governor] if mention.label == "nsubj" else []
        return any(
            words.label[other] in ("attr", "appos", "acomp")
            and (self.roles.get(words.lower[other]) == STAND_IN or words.lower[other].endswith("-old"))
            for other in (*siblings, *words.children[mention.head_index])
        )


def _has_age(mention: Mention) -> bool:
    """As in "a 28-year-old farmer"."""
    return "old" in mention.modifiers and not mention.modifiers.isdisjoint(("year", "yr")) and not mention.group
