"""Measure the `concepts` annotator against people's labels: python benchmarks/concepts.py [DICTIONARY]"""

import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from cassis import Cas
from ctakes_anafora import GROUPS, read_gold

from clincoref.cas import types
from clincoref.cas.access import add
from clincoref.cas.concepts import concept_mentions, group_of
from clincoref.cas.typesystem import load_typesystem
from clincoref.corpora.jsonl import read_notes
from clincoref.stages.concepts import Concepts
from clincoref.stages.parse import Parse
from clincoref.stages.sections import Sections
from clincoref.terminology.dictionary import BUILT_IN
from clincoref.text.segmenter import Segmenter

DATA = Path(__file__).resolve().parents[2] / "shared/data"

Span = tuple[int, int]


def compare(gold: Sequence[Span], found: Sequence[Span]) -> Counter[str]:
    def overlap(one: Span, other: Span) -> bool:
        return one[0] < other[1] and other[0] < one[1]

    counts = Counter(gold=len(gold), found=len(found))
    counts["recalled"] = sum(any(overlap(wanted, span) for span in found) for wanted in gold)
    counts["right"] = sum(any(overlap(wanted, span) for wanted in gold) for span in found)
    unpaired = sorted(found, key=lambda span: span[1])
    for wanted in sorted(gold, key=lambda span: span[1]):
        if partner := next((span for span in unpaired if overlap(wanted, span)), None):
            unpaired.remove(partner)
            counts["paired"] += 1
    return counts


def scores(right: int, recalled: int, counts: Counter[str]) -> str:
    precision, recall = right / max(counts["found"], 1), recalled / counts["gold"]
    return f"P {precision:.3f} R {recall:.3f} F1 {2 * precision * recall / (precision + recall or 1):.3f}"


def report_accuracy(dictionary: Path) -> None:
    """Only the five groups that the gold covers are scored."""
    stages = (Sections(), Parse(), Concepts(dictionary=dictionary))
    totals: dict[str, Counter[str]] = {group: Counter() for group in GROUPS.values()}
    for note in read_gold():
        cas = Cas(load_typesystem(), sofa_string=note.text)
        for stage in stages:
            stage.process(cas)
        for group, counts in totals.items():
            found = [(m.begin, m.end) for m in concept_mentions(cas) if group_of(m) == group]
            counts.update(compare([(m.begin, m.end) for m in note.mentions if m.group == group], found))
    for group, counts in {**totals, "all": sum(totals.values(), Counter())}.items():
        print(
            f"{group:10} gold {counts['gold']:4}   any overlap: {scores(counts['right'], counts['recalled'], counts)}"
            f"   one to one: {scores(counts['paired'], counts['paired'], counts)}"
        )


def microseconds_a_token(dictionary: Path, texts: Sequence[str]) -> float:
    """CPU time for lookup and annotation, starting with empty caches."""
    annotator, segmenter, typesystem = Concepts(dictionary=dictionary), Segmenter(), load_typesystem()
    seconds, tokens = 0.0, 0
    for text in texts:
        cas = Cas(typesystem, sofa_string=text)
        for start, stop in segmenter.sentences(text, 0, len(text)):
            add(cas, types.SENTENCE, begin=start, end=stop)
            for begin, end in segmenter.tokens(text, start, stop):
                add(cas, types.WORD_TOKEN, begin=begin, end=end, partOfSpeech="NN")
                tokens += 1
        started = time.process_time()
        annotator.process(cas)
        seconds += time.process_time() - started
    return 1e6 * seconds / tokens


def training_notes() -> list[str]:
    return [note.text for note in read_notes(DATA / "clinical/train.jsonl")]


if __name__ == "__main__":
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else BUILT_IN
    report_accuracy(path)
    print(f"{microseconds_a_token(path, training_notes()):.1f} microseconds of CPU a token")
