"""Measure the `assertion` annotator against people's labels, beside medspaCy's ConText: python benchmarks/assertion.py

Both systems are given the gold spans. medspaCy is left out where it is not installed.
"""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from cassis import Cas
from ctakes_anafora import read_gold

from clincoref.cas import types
from clincoref.cas.access import add, select
from clincoref.cas.concepts import GROUPS
from clincoref.cas.syntax import syntax_of
from clincoref.cas.typesystem import load_typesystem
from clincoref.corpora.jsonl import read_notes
from clincoref.stages.assertion import Assertion
from clincoref.stages.concepts import Concepts
from clincoref.stages.markables import Markables
from clincoref.stages.parse import Parse
from clincoref.stages.sections import Sections
from clincoref.stages.times import Times

DATA = Path(__file__).resolve().parents[2] / "shared/data"
ATTRIBUTES = ("negated", "uncertain", "conditional", "generic", "historical", "not the patient")


class Target(NamedTuple):
    begin: int
    end: int
    group: str
    attributes: set[str]


Labelled = tuple[str, list[Target]]
System = Callable[[str, list[Target]], list[set[str]]]


def named(*values: bool) -> set[str]:
    return {name for name, value in zip(ATTRIBUTES, values, strict=True) if value}


def negex() -> Iterator[Labelled]:
    """The kit gives each target's words, upper-cased in their sentence. Rows where they are not found are left out."""
    rows = (DATA / "stages/negex/first-half.tsv").read_text(encoding="utf-8").splitlines()[1:]
    for _, target, sentence, negation, temporality, experiencer in (row.split("\t") for row in rows):
        pattern = r"\s+".join(map(re.escape, target.upper().split()))
        if found := re.search(pattern, sentence) or re.search(pattern, sentence, re.IGNORECASE):
            conditional, historical = temporality == "Not particular", temporality == "Historical"
            gold = named(negation == "Negated", False, conditional, False, historical, experiencer != "Patient")
            yield sentence, [Target(*found.span(), "finding", gold)]
        else:
            yield sentence, []


def ctakes_notes() -> Iterator[Labelled]:
    for note in read_gold():
        targets = []
        for m in note.mentions:
            gold = named(m.negated, m.uncertain, m.conditional, m.generic, m.historical, m.subject != "patient")
            targets.append(Target(m.begin, m.end, m.group, gold))
        yield note.text, targets


def ours() -> System:
    typesystem, sections, assertion = load_typesystem(), Sections(), Assertion()

    def judge(text: str, targets: list[Target]) -> list[set[str]]:
        cas = Cas(typesystem, sofa_string=text)
        mentions = [add(cas, GROUPS[t.group].mention_type, begin=t.begin, end=t.end) for t in targets]
        sections.process(cas)
        assertion.process(cas)
        return [
            named(m.polarity < 0, m.uncertainty, m.conditional, m.generic, m.historyOf, m.subject != "patient")
            for m in mentions
        ]

    return judge


def medspacy_context() -> System:
    """With its own tokenizer, sentence splitter, section rules and cues."""
    import medspacy
    from loguru import logger

    logger.disable("PyRuSH")
    nlp = medspacy.load(medspacy_enable=["medspacy_tokenizer", "medspacy_pyrush"])
    context = nlp.create_pipe("medspacy_context", config={"input_span_type": "group"})
    sectionizer = nlp.create_pipe("medspacy_sectionizer", config={"input_span_type": "group"})

    def judge(text: str, targets: list[Target]) -> list[set[str]]:
        doc = nlp(text)
        spans = [doc.char_span(t.begin, t.end, t.group, alignment_mode="expand") for t in targets]
        doc.spans["medspacy_spans"] = spans
        sectionizer(context(doc))
        return [
            named(s._.is_negated, s._.is_uncertain, s._.is_hypothetical, False, s._.is_historical, s._.is_family)
            for s in spans
        ]

    return judge


def report(name: str, documents: list[Labelled], systems: dict[str, System]) -> None:
    gold = [target.attributes for _, targets in documents for target in targets]
    print(f"\n{name}: {len(gold)} mentions in {len(documents)} texts. F1 (precision, recall)")
    print(f"{'':16}{'gold':>5}" + "".join(f"{system:>24}" for system in systems))
    answers = [[found for text, targets in documents for found in judge(text, targets)] for judge in systems.values()]
    for attribute in ATTRIBUTES:
        if wanted := sum(attribute in attributes for attributes in gold):
            cells = []
            for answer in answers:
                said = [attribute in truth for truth, found in zip(gold, answer, strict=True) if attribute in found]
                right = sum(said)
                cells.append(
                    f"{2 * right / (wanted + len(said)):.3f} ({right / max(len(said), 1):.2f}, {right / wanted:.2f})"
                )
            print(f"{attribute:16}{wanted:5}" + "".join(f"{cell:>24}" for cell in cells))


def report_chains() -> None:
    """A negated mention is almost never in a chain, and a chain seldom mixes subjects. Also times the annotator."""
    earlier, assertion = [Sections(), Parse(), Concepts(), Times(), Markables()], Assertion()
    typesystem, counts, seconds = load_typesystem(), Counter(), 0.0
    for note in read_notes(DATA / "clinical/train.jsonl"):
        cas = Cas(typesystem, sofa_string=note.text)
        for annotator in earlier:
            annotator.process(cas)
        start = time.process_time()
        assertion.process(cas)
        seconds += time.process_time() - start
        syntax = syntax_of(cas)
        markables = {syntax.head_of(m.begin, m.end): m for m in select(cas, types.MARKABLE)}
        counts.update(tokens=len(syntax), negated=sum(m.polarity < 0 for m in markables.values()))
        for chain in note.chains:
            heads = [syntax.head_of(mention.head_begin, mention.head_end) for mention in chain.mentions]
            members = [markables[head] for head in heads if head in markables]
            counts.update(chains=1, members=len(members), negated_members=sum(m.polarity < 0 for m in members))
            counts.update(mixed=int(len({member.subject for member in members}) > 1))
    print(
        f"\nTraining notes: {counts['negated_members']} of {counts['members']} markables in chains are negated, "
        f"of {counts['negated']} negated in all; {counts['mixed']} of {counts['chains']} chains mix subjects\n"
        f"{1e6 * seconds / counts['tokens']:.1f} microseconds of CPU a token, over {counts['tokens']} tokens"
    )


if __name__ == "__main__":
    compared = {"clincoref": ours()}
    if find_spec("medspacy"):
        compared[f"medspaCy {version('medspacy')}"] = medspacy_context()
    report("NegEx kit", list(negex()), compared)
    report("cTAKES example notes", list(ctakes_notes()), compared)
    report_chains()
