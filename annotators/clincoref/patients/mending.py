"""Mending a note's chains of problems, so that each can be counted as one."""

from dataclasses import replace

from clincoref.coref.conflicts import Entity
from clincoref.coref.mention import Mention
from clincoref.patients.notes import NoteChain, ResolvedNote, Tie, in_text_order


def mend(note: ResolvedNote, threshold: float) -> ResolvedNote:
    return _add_predicates(_split(note, threshold))


def _split(note: ResolvedNote, threshold: float) -> ResolvedNote:
    """In a note a doubtful link is one wrong mention. Across notes it would draw two tumours' histories into one.

    Each part may still join the others' entity, on the evidence of earlier notes.
    """
    chains = []
    for chain in note.chains:
        chains += _parts(chain, note, threshold) if chain.kind == "problem" else [chain]
    return replace(note, chains=in_text_order(chains))


def _parts(chain: NoteChain, note: ResolvedNote, threshold: float) -> list[NoteChain]:
    parts = [latest := chain.mentions[:1]]
    for mention in chain.mentions[1:]:
        confidence, reason = note.ties[mention]
        # A link without a reason is another system's, whose confidence may be on any scale.
        if reason and confidence is not None and confidence < threshold:
            parts.append(latest := [])
        elif mention.form != "pronoun" and len(parts) > 1:
            latest = max([latest, *parts[:-20:-1]], key=lambda part: _likeness(mention, part))
        latest.append(mention)
    return [part for part in map(NoteChain, parts) if part.nouns]


def _likeness(mention: Mention, part: list[Mention]) -> int:
    """XMI does not say which member a link is to, so a mention goes with the part that it is most like."""
    words = {mention.head, *mention.modifiers}
    return max(
        (
            (mention.head == other.head)
            + bool(mention.concepts & other.concepts)
            + len(words & {other.head, *other.modifiers})
            for other in part[:1] + part[-10:]
            if other.form != "pronoun"
        ),
        default=-1,
    )


def _add_predicates(note: ResolvedNote) -> ResolvedNote:
    """There is one problem in "the mass is an adenocarcinoma", though coreference leaves out a predicate."""
    problems = {chain: list(chain.mentions) for chain in note.chains if chain.kind == "problem"}
    subjects = {m.governor: (chain, m) for chain in problems for m in chain.mentions if m.label == "nsubj"}
    ties, absorbed = dict(note.ties), set()
    for chain in problems:
        said, *others = chain.mentions
        if not others and said.label == "attr" and said.governor in subjects:
            owner, subject = subjects[said.governor]
            if subject.end < said.begin and not Entity(subject).refusal(said):
                problems[owner].append(said)
                ties[said] = Tie(None, "predicate")
                absorbed.add(chain)
    chains = [
        NoteChain(sorted(problems[chain], key=lambda m: (m.begin, -m.end))) if chain in problems else chain
        for chain in note.chains
        if chain not in absorbed
    ]
    return replace(note, chains=chains, ties=ties)
