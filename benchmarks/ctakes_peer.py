"""Score and time cTAKES' own coreference beside clincoref, on one core: python benchmarks/ctakes_peer.py WORK

It needs Java 17, Maven and ../shared, but no UMLS key: cTAKES is given our dictionary. cTAKES' output and times
are kept in WORK, so a second call runs only clincoref. Delete WORK to measure cTAKES again.
"""

import argparse
import os
import runpy
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from types import SimpleNamespace

from cassis import Cas
from threadpoolctl import threadpool_limits

import clincoref
from clincoref.cas import types
from clincoref.cas.syntax import syntax_of
from clincoref.cas.xmi import markup
from clincoref.cas.xmi.reader import Reader
from clincoref.text.words import Words

PEER = Path(__file__).resolve().parent / "ctakes"
SHARED = PEER.parents[2] / "shared"
CORPORA = ("dev", "transfer-dev")
# Each piper's release. Coreference runs on 4.0.0.1, whose resolver and salience models are those of 5 and 6.
RELEASES = {"clinical": "5.1.0", "shipped": "4.0.0.1", "completed": "4.0.0.1"}
# The libraries predate Java's modules. On one core, the serial collector is the fastest.
JAVA = [
    "java",
    "-Xmx4g",
    "-XX:+UseSerialGC",
    *(f"--add-opens=java.base/java.{p}=ALL-UNNAMED" for p in ("lang", "util")),
]
WARM_UP_NOTES = 10
# How many characters a span may keep before and after its head word. The scorer forgives 12 and 60.
TRIMS = {"whole": (sys.maxsize, sys.maxsize), "clipped": (12, 60), "head only": (0, 0)}
COLUMNS = {"conll": "CoNLL", "conll_without_people": "without people"}

Span = tuple[int, int]


@cache
def classpath(release: str) -> str:
    with TemporaryDirectory() as folder:
        listing = Path(folder, "classpath")
        goal = ["dependency:build-classpath", f"-Dmdep.outputFile={listing}"]
        subprocess.run(["mvn", "--batch-mode", "--quiet", "-f", PEER, "-P", release, *goal], check=True, stdout=2)
        return listing.read_text()


def run_ctakes(setup: str, notes: Path, output: Path) -> float:
    """Write the XMI of each .txt below `notes`, and return the seconds that took, without start-up."""
    output.mkdir(parents=True, exist_ok=True)
    program = [*JAVA, "-cp", classpath(RELEASES[setup]), "TimedRun.java"]
    with TemporaryDirectory() as folder, (output / "ctakes.log").open("wb") as log:
        shutil.copytree(PEER, folder, dirs_exist_ok=True)
        export = [sys.executable, "-m", "clincoref", "dictionary", "--export", "built-in", "terms.bsv"]
        for command in (export, [*program, f"{setup}.piper", notes.resolve(), output.resolve()]):
            if subprocess.run(command, cwd=folder, stdout=log, stderr=log, check=False).returncode:
                raise SystemExit(f"cTAKES failed: see {log.name}")
    return float((output / "seconds").read_text())


def run_clincoref(name: str, notes: Path, output: Path) -> float:
    """The same for clincoref, from text or from XMI, timed as TimedRun.java times cTAKES."""
    typesystem = notes / "TypeSystem.xml"
    pipeline = clincoref.load(name, typesystem=typesystem if typesystem.exists() else None)
    paths = sorted(path for path in notes.rglob("*") if path.suffix in (".txt", ".xmi"))

    def annotate(path: Path) -> bytes:
        data = path.read_bytes()
        return (pipeline.process_xmi(data) if path.suffix == ".xmi" else pipeline.process_text(data.decode()))[0]

    for path in paths[:WARM_UP_NOTES]:
        annotate(path)
    started = perf_counter()
    for path in paths:
        target = output / f"{str(path.relative_to(notes)).removesuffix('.xmi')}.xmi"
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(annotate(path))
    return perf_counter() - started


@cache
def scorer() -> SimpleNamespace:
    return SimpleNamespace(**runpy.run_path(str(SHARED / "tools/score.py")))


def gold_file(corpus: str) -> str:
    return str(SHARED / f"data/clinical/{corpus}.jsonl")


def load(path: Path, *type_names: str) -> Cas:
    return Reader(markup.parse(path.read_bytes())[0], clincoref.load_typesystem(), type_names).cas


def trimmed(chains: list[set[Span]], syntax: Words, before: int, after: int) -> list[set[Span]]:
    """Cut each span around its head in the system's own parse. No gold is used."""

    def cut(begin: int, end: int) -> Span:
        if (head := syntax.head_of(begin, end)) is None:
            return begin, end
        return max(begin, syntax.begin[head] - before), min(end, syntax.end[head] + after)

    return [{cut(*span) for span in chain} for chain in chains]


def scores(corpus: str, output: Path, trims: list[str]) -> dict[str, dict[str, float]]:
    notes = scorer().read_gold(gold_file(corpus))
    predictions: dict[str, list[list[set[Span]]]] = {trim: [] for trim in trims}
    for note in notes:
        path = output / corpus / f"{note['id']}.txt.xmi"
        chains = scorer().read_predicted(path, note["text"])
        syntax = syntax_of(load(path, types.DEPENDENCY_NODE, types.SENTENCE))
        for trim in trims:
            predictions[trim].append(trimmed(chains, syntax, *TRIMS[trim]))
    return {trim: scorer().score_corpus(notes, predicted) for trim, predicted in predictions.items()}


def score_cells(output: Path, trims: list[str]) -> Iterator[str]:
    """Each figure is the best over the trims, and names the trim where that helped."""
    for corpus in CORPORA:
        by_trim = scores(corpus, output, trims)
        for column in COLUMNS:
            trim, best = max(by_trim.items(), key=lambda entry, column=column: entry[1][column])
            yield f"{best[column]:.1f}" + (f" ({trim}; whole {by_trim['whole'][column]:.1f})" * (trim != "whole"))


def count_tokens(folder: Path) -> int:
    cases = (load(path, types.TOKEN) for path in folder.rglob("*.xmi"))
    return sum(len(cas.select(types.TOKEN)) - len(cas.select(types.NEWLINE_TOKEN)) for cas in cases)


def table(work: Path) -> Iterator[list[str]]:
    texts, seconds = work / "texts", {}
    for corpus in CORPORA:
        scorer().main("texts", gold_file(corpus), texts / corpus)
    for setup in RELEASES:
        kept = work / setup / "seconds"
        seconds[setup] = float(kept.read_text()) if kept.exists() else run_ctakes(setup, texts, work / setup)
    tokens = count_tokens(work / "clinical")
    print(f"Every speed is over the {tokens:,} tokens that cTAKES finds in both sets, without start-up.\n")
    headings = [f"{corpus} {heading}" for corpus in CORPORA for heading in COLUMNS.values()]
    yield ["System", *headings, "Tokens/s"]
    yield ["---"] * (len(headings) + 2)
    for setup, name in (("shipped", "as shipped"), ("completed", "with paragraphs, times and people")):
        cells = score_cells(work / setup, list(TRIMS))
        yield [f"cTAKES {RELEASES[setup]} {name}", *cells, f"{tokens / seconds[setup]:,.0f}"]
    clinical = f"cTAKES {RELEASES['clinical']} clinical pipeline"
    yield [f"{clinical}, no coreference", *[""] * len(headings), f"{tokens / seconds['clinical']:,.0f}"]
    for name, source in (("default", texts), ("paper", texts), ("default", work / "clinical")):
        output = work / f"{name}-from-{source.name}"
        speed = tokens / run_clincoref(name, source, output)
        origin = "text" if source == texts else f"the XMI of the {clinical}"
        yield [f"clincoref `{name}` from {origin}", *score_cells(output, ["whole"]), f"{speed:,.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, metavar="WORK", help="the folder for texts and outputs")
    parser.add_argument("--core", type=int, default=max(os.sched_getaffinity(0)), help="to run on (%(default)s)")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {arguments.core})
    threadpool_limits(1)
    for row in table(arguments.work):
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
