"""The differences that keep a mention out of a chain, whatever a scorer says."""

from clincoref.coref.mention import Mention


class Entity:
    """What a chain's members have said of the thing so far."""

    __slots__ = ("dummy", "negated", "side", "someone_elses")

    def __init__(self, mention: Mention) -> None:
        self.dummy = mention.dummy
        self.side = mention.side
        self.negated = mention.negated
        self.someone_elses = _is_someone_elses(mention)

    def refusal(self, mention: Mention) -> str:
        """Why the mention cannot be this thing, or "" if it can."""
        if mention.dummy or self.dummy:
            return "dummy_pronoun"
        if mention.side and self.side and mention.side != self.side:
            return "other_side"
        if mention.form == "pronoun":  # it takes all that it has from its antecedent
            return ""
        if self.someone_elses != _is_someone_elses(mention):
            return "other_subject"
        return "negated" if self.negated or mention.negated else ""

    def add(self, mention: Mention) -> None:
        self.side = self.side or mention.side


def _is_someone_elses(mention: Mention) -> bool:
    return mention.subject != "patient" and mention.form != "time"
