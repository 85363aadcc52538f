"""What the service and the Java bridge add to the pipeline's own time, as ratios in one run.

    python benchmarks/interfaces.py NOTES.jsonl [--notes N] [--uima uima2|uima3]

Each note goes through every interface in turn, so that a busy machine slows them alike. It needs Java and Maven.
"""

import argparse
import gc
import gzip
import json
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path
from time import perf_counter

from lxml import etree
from threadpoolctl import threadpool_limits

import clincoref
from clincoref.cas.xmi import markup

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tests"))

from java.real_java import PIPELINES, classpath  # noqa: E402
from serving.running_service import ENVIRONMENT, Service  # noqa: E402

WARM_UP = 50
UPSTREAM = "add sections\nadd parse\nadd concepts\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "source", type=Path, metavar="NOTES.jsonl", help='a note a line, with its "text"; may be gzipped'
    )
    parser.add_argument("--notes", type=int, default=300, help=f"how many to time, after {WARM_UP} that warm up")
    parser.add_argument("--uima", choices=["uima2", "uima3"], default="uima3")
    arguments = parser.parse_args()
    with (gzip.open if arguments.source.suffix == ".gz" else open)(arguments.source, "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in islice(lines, WARM_UP + arguments.notes)]
    if len(texts) <= WARM_UP:
        parser.error(f"{arguments.source} needs more than {WARM_UP} notes")

    timer = ["java", "-cp", classpath(arguments.uima), HERE / "BridgeTimer.java", PIPELINES / "default.xml"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": ENVIRONMENT}
    with tempfile.TemporaryDirectory() as folder, Service() as service, subprocess.Popen(timer, **pipes) as java:
        seconds = measure(texts, Path(folder), service, java)

    print(f"{len(texts) - WARM_UP} notes; the goal is at most 1.30")
    print("| Input | Pipeline, ms a note | Service | Bridge |\n| --- | --- | --- | --- |")
    for kind in ("text", "parsed"):
        own = seconds[kind, "pipeline"]
        ratios = " | ".join(f"{seconds[kind, interface] / own:.2f}" for interface in ("service", "bridge"))
        print(f"| {kind} | {1000 * own / (len(texts) - WARM_UP):.1f} | {ratios} |")


def measure(texts: list[str], folder: Path, service: Service, java: subprocess.Popen[str]) -> Counter[tuple[str, str]]:
    (folder / "upstream.piper").write_text(UPSTREAM)
    pipeline, upstream = clincoref.load(), clincoref.load(folder / "upstream.piper")
    # Both as in a worker process.
    gc.freeze()
    threadpool_limits(1)
    seconds: Counter[tuple[str, str]] = Counter()
    for number, text in enumerate(texts):
        if number == WARM_UP:
            seconds.clear()
        inputs = {"text": etree.tostring(markup.from_text(text)[0]), "parsed": upstream.process_text(text)[0]}
        for kind, xmi in inputs.items():
            (folder / "note.xmi").write_bytes(xmi)
            started = perf_counter()
            pipeline.process_xmi(xmi)
            processed = perf_counter()
            if (reply := service.call("/xmi", xmi)).status != 200:
                sys.exit(reply.json["detail"])
            seconds[kind, "service"] += perf_counter() - processed
            seconds[kind, "pipeline"] += processed - started
            print(folder / "note.xmi", file=java.stdin, flush=True)
            seconds[kind, "bridge"] += float(java.stdout.readline())
    return seconds


if __name__ == "__main__":
    main()
