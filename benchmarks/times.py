"""Measure the `times` annotator against time expressions labelled by people: python benchmarks/times.py"""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from cassis import Cas
from lxml import etree

from clincoref.cas import types
from clincoref.cas.access import select
from clincoref.cas.typesystem import load_typesystem
from clincoref.corpora.jsonl import read_notes
from clincoref.stages.times import Times
from clincoref.text.segmenter import Segmenter
from clincoref.text.times import Time

DATA = Path(__file__).resolve().parents[2] / "shared/data"
MACCROBAT_CLASSES = {"Date": "DATE", "Time": "TIME", "Duration": "DURATION", "Frequency": "SET"}

Labelled = tuple[str, list[Time]]


def e3c() -> Iterator[Labelled]:
    for path in sorted((DATA / "stages/e3c").glob("*.xml")):
        root = etree.parse(path).getroot()
        yield (
            root.find("{*}Sofa").get("sofaString"),
            [Time(int(t.get("begin")), int(t.get("end")), t.get("timex3Class")) for t in root.iterfind("{*}TIMEX3")],
        )


def maccrobat() -> Iterator[Labelled]:
    for path in sorted((DATA / "human-coref/maccrobat").glob("*.ann")):
        lines = path.read_text(encoding="utf-8").split("\n")
        entities = [line.split("\t")[1].split() for line in lines if line.startswith("T")]
        yield (
            path.with_suffix(".txt").read_bytes().decode(),
            [Time(int(e[1]), int(e[-1]), MACCROBAT_CLASSES[e[0]]) for e in entities if e[0] in MACCROBAT_CLASSES],
        )


def found_in(text: str, annotator: Times) -> list[Time]:
    cas = Cas(load_typesystem(), sofa_string=text)
    annotator.process(cas)
    return [Time(found.begin, found.end, found.timeClass) for found in select(cas, types.TIME_MENTION)]


def report(name: str, documents: Iterable[Labelled], annotator: Times) -> None:
    """Each gold expression is matched with at most one of ours that overlaps it."""
    counts: Counter[str] = Counter()
    for text, gold in documents:
        unmatched = found_in(text, annotator)
        counts.update(gold=len(gold), found=len(unmatched))
        for wanted in sorted(gold):
            if match := next((t for t in unmatched if t.begin < wanted.end and wanted.begin < t.end), None):
                unmatched.remove(match)
                counts.update(matched=1, same_class=int(match.time_class == wanted.time_class))
    matched = counts["matched"]
    print(
        f"{name:10} gold {counts['gold']:5}  precision {matched / counts['found']:.3f}  "
        f"recall {matched / counts['gold']:.3f}  F1 {2 * matched / (counts['gold'] + counts['found']):.3f}  "
        f"same class {counts['same_class'] / matched:.3f}"
    )


def report_speed(annotator: Times) -> None:
    texts = [note.text for note in read_notes(DATA / "clinical/train.jsonl")]
    tokenize = Segmenter().tokens
    tokens = sum(len(tokenize(text, 0, len(text))) for text in texts)
    typesystem = load_typesystem()
    notes = [Cas(typesystem, sofa_string=text) for text in texts]
    start = time.process_time()
    for cas in notes:
        annotator.process(cas)
    print(f"{1e6 * (time.process_time() - start) / tokens:.1f} microseconds of CPU a token, over {tokens} tokens")


if __name__ == "__main__":
    times = Times()
    report("E3C", e3c(), times)
    report("MACCROBAT", maccrobat(), times)
    report_speed(times)
