"""Measure section headings against the bold spans of MTSamples: python benchmarks/sections.py

medspaCy's sectionizer is measured in the same run, where it is installed.
"""

import gzip
import json
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from cassis import Cas

from clincoref.cas import types
from clincoref.cas.access import select
from clincoref.cas.typesystem import load_typesystem
from clincoref.stages.sections import Sections

NOTES = Path(__file__).resolve().parents[2] / "shared/data/text/mtsamples.jsonl.gz"

Finder = Callable[[str], list[tuple[int, int]]]


def ours() -> Finder:
    annotator = Sections()

    def find(text: str) -> list[tuple[int, int]]:
        cas = Cas(load_typesystem(), sofa_string=text)
        annotator.process(cas)
        return [(s.begin, s.begin + len(s.preferredText)) for s in select(cas, types.SEGMENT) if s.preferredText]

    return find


def medspacy_sectionizer() -> Finder:
    import medspacy

    nlp = medspacy.load(medspacy_enable=["medspacy_sectionizer"])
    return lambda text: [(t.start_char, t.end_char) for t in nlp(text)._.section_titles if t is not None and len(t)]


def overlapping(these: list[tuple[int, int]], those: list[tuple[int, int]]) -> int:
    return sum(any(begin < stop and start < end for start, stop in those) for begin, end in these)


def main() -> None:
    with gzip.open(NOTES, "rt", encoding="utf-8") as lines:
        notes = [json.loads(line) for line in lines]
    systems = {"clincoref": ours()} | ({"medspaCy": medspacy_sectionizer()} if find_spec("medspacy") else {})
    for name, find in systems.items():
        pairs = [(find(note["text"]), note["bold"]) for note in notes]
        precision = sum(overlapping(found, bold) for found, bold in pairs) / sum(len(found) for found, _ in pairs)
        recall = sum(overlapping(bold, found) for found, bold in pairs) / sum(len(bold) for _, bold in pairs)
        f1 = 2 * precision * recall / (precision + recall)
        print(f"{name}: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f} on {len(notes)} notes")


if __name__ == "__main__":
    main()
