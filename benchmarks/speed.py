"""The speed of every interface, as ratios in one run: python benchmarks/speed.py EN_CORE_WEB_SM WORK

EN_CORE_WEB_SM is spaCy's small English pipeline, a folder or a package. WORK is the folder that ctakes_peer.py
filled, which holds real cTAKES' XMI and times. It needs ../shared, Java, Maven, and the pbj and spark extras.
"""

import argparse
import gc
import gzip
import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import Any

import cassis
from threadpoolctl import threadpool_limits

import clincoref
from clincoref.cas.typesystem import typesystem_xml
from clincoref.engine.folders import Job, plan_run
from clincoref.engine.journal import SCRATCH_NAME
from clincoref.engine.pipeline import read_pipeline
from clincoref.engine.pool import Pool
from clincoref.engine.worker import Setup, Worker
from clincoref.limits import MAX_CHARACTERS, MAX_MEGABYTES, TIME_LIMIT_SECONDS

HERE = Path(__file__).resolve().parent
DATA = HERE.parents[1] / "shared/data"
MTSAMPLES = DATA / "text/mtsamples.jsonl.gz"
SHORT_NOTE = "A nodule was found. It measures 4 mm."
NOTES_A_TURN = 10

Row = tuple[str, str, str]


@cache
def mtsamples() -> list[str]:
    with gzip.open(MTSAMPLES, "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def shapes(characters: int) -> dict[str, str]:
    values = (f"Na {130 + n % 17} K 4.{n % 9} Hgb {n % 150 / 10}" for n in count())
    texts = {
        "real notes joined": "\n\n".join(mtsamples()),
        "one sentence repeated": "The mass is stable. It is not tender.\n" * (characters // 30),
        "lab values on one line": " ".join(islice(values, characters // 15)),
    }
    return {name: text[:characters] for name, text in texts.items()}


def timed(work: Callable[..., Any], *given: Any, clock: Callable[[], float] = process_time) -> float:
    started = clock()
    work(*given)
    return clock() - started


def command(*words: object) -> float:
    line = [sys.executable, "-m", "clincoref", *map(str, words)]
    return timed(partial(subprocess.run, line, check=True, capture_output=True), clock=perf_counter)


def in_turns(items: Sequence[Any], *contestants: Callable[[Sequence[Any]], Any]) -> list[float]:
    """The processor time of each. They take turns, so that a busy machine slows them alike."""
    turns = [items[start : start + NOTES_A_TURN] for start in range(0, len(items), NOTES_A_TURN)]
    times = [[timed(contestant, turn) for contestant in contestants] for turn in [turns[0], *turns]]
    return [sum(column) for column in zip(*times[1:], strict=True)]


def write_notes(folder: Path, texts: Sequence[str]) -> Path:
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_bytes(text.encode())
    return folder


class WholeJob:
    """A worker of `run` in this process: it reads, analyses and writes each file."""

    def __init__(self, source: Path, output: Path) -> None:
        plan = plan_run(source, output)
        self.jobs = [job for job in plan.jobs if job.source.endswith((".txt", ".xmi"))]
        self._tokens: dict[Job, int] = {}
        (output / SCRATCH_NAME).mkdir(parents=True)
        declared, limits = typesystem_xml(plan.typesystem), (MAX_CHARACTERS, MAX_MEGABYTES)
        self._worker = Worker(Setup(read_pipeline("default"), declared, source, output, *limits, None, False, b""))
        gc.freeze()

    def __call__(self, jobs: Sequence[Job]) -> None:
        self._tokens |= {job: self._worker(job, "").statistics.tokens for job in jobs}

    def rate(self, seconds: float) -> str:
        return f"{sum(self._tokens.values()) / seconds:,.0f} tokens/s"


def text(folder: Path, arguments: argparse.Namespace) -> Iterator[Row]:
    import spacy
    from spacy.tokens import Doc

    from clincoref.stages.parse import SHIPPED_PARSER
    from clincoref.text.parser import Parser

    peer = spacy.load(arguments.spacy, enable=["tok2vec", "tagger", "parser"])
    pipeline = clincoref.load()
    source = write_notes(folder / "in", mtsamples()[: arguments.notes : 10])
    job = WholeJob(source, folder / "out")
    texts = {note: (source / note.source).read_text("utf-8") for note in job.jobs}
    ours, theirs, api = in_turns(
        job.jobs,
        job,
        lambda notes: list(peer.pipe(texts[note] for note in notes)),
        lambda notes: [clincoref.chains(pipeline.process(texts[note])) for note in notes],
    )
    yield f"Raw text, {job.rate(ours)}, over `en_core_web_sm`", f"{theirs / ours:.2f}", "at least 1"
    yield f"Python API, {job.rate(api)}, over `en_core_web_sm`", f"{theirs / api:.2f}", ""
    parser = Parser(SHIPPED_PARSER)
    docs = {note: peer(text) for note, text in texts.items()}
    sentences = {note: [[word.text for word in sentence] for sentence in doc.sents] for note, doc in docs.items()}
    for note in job.jobs:  # the peer has met these words too
        parser.analyse(sentences[note])
    ours, theirs = in_turns(
        job.jobs,
        lambda notes: [parser.analyse(sentences[note]) for note in notes],
        lambda notes: list(peer.pipe(Doc(peer.vocab, [word.text for word in docs[note]]) for note in notes)),
    )
    yield "The shipped parser over `en_core_web_sm`, on the same tokens", f"{theirs / ours:.1f}", "at least 3"
    short = timed(lambda: [pipeline.process_text(SHORT_NOTE) for _ in range(100)]) / 100
    yield "One short note, warm", f"{1000 * short:.1f} ms", ""


def ctakes(folder: Path, arguments: argparse.Namespace) -> Iterator[Row]:
    source = arguments.work / "clinical"
    job = WholeJob(source, folder / "from-xmi")
    typesystem = clincoref.load_typesystem(source / "TypeSystem.xml")

    def load_and_save(notes: Sequence[Job]) -> None:
        for note in notes:
            cassis.load_cas_from_xmi(source / note.source, typesystem).to_xmi(folder / "saved.xmi")

    ours, theirs = in_turns(job.jobs, job, load_and_save)
    yield f"cTAKES' XMI, {job.rate(ours)}, over cassis loading and saving", f"{theirs / ours:.2f}", "at least 2"
    job = WholeJob(arguments.work / "texts", folder / "from-text")
    kept = min(float((arguments.work / setup / "seconds").read_text()) for setup in ("shipped", "completed"))
    [ours] = in_turns(job.jobs, job)
    yield "Raw text over cTAKES' coreference, by its time kept in WORK", f"{kept / ours:.0f}", "at least 10"


def workers(folder: Path, arguments: argparse.Namespace) -> Iterator[Row]:
    rates = []
    for number in (1, 2):
        # One worker gets every other note, so that both runs take as long.
        notes = write_notes(folder / f"in{number}", mtsamples()[: arguments.notes : 3 - number])
        few = write_notes(folder / f"few{number}", [SHORT_NOTE] * number)
        start_up, summary = (clincoref.run(source, folder / "out", workers=number) for source in (few, notes))
        rates.append(summary.tokens / (summary.elapsed - start_up.elapsed))
    yield f"Two workers, {rates[1]:,.0f} tokens/s, over one", f"{rates[1] / rates[0]:.2f}", "at least 1.8"


def length(folder: Path, arguments: argparse.Namespace) -> Iterator[Row]:
    pipeline = clincoref.load()
    gc.freeze()
    for name, sample in shapes(20_000).items():
        characters = len(sample) * 50 * arguments.notes // pipeline.process_text(sample)[1].tokens
        long = shapes(characters)[name]
        # Three tenths, since real notes differ.
        tenths = [long[n * characters // 10 :][: characters // 10] for n in (0, 4, 8)]
        short, whole = sum(timed(pipeline.process_text, t) for t in tenths) / 3, timed(pipeline.process_text, long)
        label = f"Time for {50 * arguments.notes:,} tokens of {name}, {whole:.1f} s, over a tenth of it"
        yield label, f"{whole / short:.1f}", "at most 12"


def start(folder: Path, arguments: argparse.Namespace) -> Iterator[Row]:
    source = write_notes(folder / "in", [SHORT_NOTE])
    yield "`--help`", f"{min(command('--help') for _ in range(3)):.2f} s", "at most 0.3 s"
    cold = min(command("run", source, folder / "out") for _ in range(2))
    yield "One note from a cold start", f"{cold:.1f} s", "at most 4 s"


def pbj(folder: Path, arguments: argparse.Namespace) -> Iterator[Row]:
    from clincoref.serving.pbj import Annotate, reply_to

    factory = partial(Annotate, read_pipeline("default"), typesystem_xml(), MAX_CHARACTERS)
    notes = [path.read_bytes() for path in sorted((arguments.work / "clinical").rglob("*.xmi"))]
    own = factory()
    with Pool(factory, 1, TIME_LIMIT_SECONDS) as pool:
        both = own, partial(reply_to, annotate=pool.call)
        times = [[timed(way, note, clock=perf_counter) for way in both] for note in notes][1:]
    direct, worker = map(sum, zip(*times, strict=True))
    yield "Time of the PBJ worker, without the broker, over the pipeline's", f"{worker / direct:.2f}", ""


def spark(folder: Path, arguments: argparse.Namespace) -> Iterator[Row]:
    from clincoref.serving.spark import Settings, SparkWorker

    worker = SparkWorker(Settings("default", (), typesystem_xml(), False, MAX_CHARACTERS, TIME_LIMIT_SECONDS))
    texts = mtsamples()[: arguments.notes : 20]
    sizes = [len(worker(text)[0]) for text in texts]
    [seconds] = in_turns(texts, lambda turn: [worker(text) for text in turn])
    yield "Spark's work on raw text, without the cluster", f"{len(texts) / seconds:.1f} notes/s", ""
    yield "XMI written for a raw note", f"{sum(sizes) / len(texts) / 1000:.0f} kB", ""


def commands(folder: Path, arguments: argparse.Namespace) -> Iterator[Row]:
    gold, some = DATA / "clinical/train.jsonl", folder / "some.jsonl"
    lines = gold.read_bytes().splitlines(keepends=True)
    some.write_bytes(b"".join(lines[::20]))
    command("dictionary", "--export", "built-in", terms := folder / "terms.bsv")
    calls = {
        f"`train` on {len(lines[::20])} notes": ("train", some, folder / "model"),
        f"`convert` of {len(lines)} notes to XMI": ("convert", gold, folder / "xmi", "--to", "ctakes"),
        "`evaluate` of those": ("evaluate", gold, folder / "xmi"),
        f"`dictionary` of {len(terms.read_bytes().splitlines()):,} terms": ("dictionary", "--bsv", terms, folder / "d"),
    }
    for name, words in calls.items():
        yield f"{name}, with start-up", f"{command(*words):.1f} s", ""


def service(folder: Path, arguments: argparse.Namespace) -> Iterator[Row]:
    line = [sys.executable, HERE / "interfaces.py", MTSAMPLES, "--notes", str(arguments.notes // 40)]
    table = subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout
    for kind, _, *ratios in (row.strip("| ").split(" | ") for row in table.splitlines()[-2:]):
        for name, ratio in zip(("`serve`", "the Java bridge"), ratios, strict=True):
            yield f"Time of {name} over the pipeline's, on {kind} input", ratio, "at most 1.3"


PARTS = {part.__name__: part for part in (text, ctakes, workers, length, start, service, pbj, spark, commands)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("spacy", metavar="EN_CORE_WEB_SM")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--notes", type=int, default=2000, help="of MTSamples; sizes scale with it (%(default)s)")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    threadpool_limits(1)
    print("| Measure | Result | Goal |\n| --- | --- | --- |")
    for name in arguments.only:
        with TemporaryDirectory() as folder:
            for row in PARTS[name](Path(folder), arguments):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
