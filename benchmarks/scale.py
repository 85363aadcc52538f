"""A worker's memory, on notes of 1 MB and over a long batch: python benchmarks/scale.py [--notes N]

It needs Linux, ../shared, and 12 kB of temporary disk a note. Each note of the batch is a piece of an MTSamples
note with a number of its own, so that the vocabulary never stops growing.
"""

import argparse
import json
import multiprocessing
import re
import resource
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from speed import mtsamples, shapes

import clincoref

PIECE_CHARACTERS = 60


def megabytes(status: str, field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def watch(source: Path, output: Path) -> Iterator[str]:
    """Run with one worker, and give its /proc status five times a second."""
    with ThreadPoolExecutor(1) as threads:
        run = threads.submit(clincoref.run, source, output, workers=1)
        while not wait([run], 0.2).done:
            for worker in multiprocessing.active_children():
                with suppress(OSError):
                    if "VmRSS" in (status := Path(f"/proc/{worker.pid}/status").read_text()):
                        yield status
        if failures := run.result().failures:
            raise SystemExit(str(failures))


def long_notes(folder: Path) -> Iterator[str]:
    for name, text in shapes(10**6).items():
        (folder / "note.txt").write_text(text, "utf-8")
        peak = max(megabytes(status, "VmHWM") for status in watch(folder / "note.txt", folder / "long"))
        yield f"| Peak on 1 MB of {name} | {peak:,.0f} | 1,500 |"


def batch(folder: Path, count: int) -> Iterator[str]:
    text = " ".join(mtsamples())
    with (folder / "notes.jsonl").open("w") as table:
        for number in range(count):
            start = number * PIECE_CHARACTERS % len(text)
            note = f"Case S{number}. {text[start : start + PIECE_CHARACTERS]}"
            print(json.dumps({"id": f"{number // 1000}/{number}", "text": note}), file=table)
    sizes = [megabytes(status, "VmRSS") for status in watch(folder / "notes.jsonl", folder / "batch")]
    quarters = [max(sizes[len(sizes) * n // 4 : len(sizes) * (n + 1) // 4]) for n in range(4)]
    peaks = ", ".join(f"{size:.0f}" for size in quarters)
    yield f"| Peak in each quarter of {count:,} notes | {peaks} | 600, and flat |"
    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    yield f"| Peak of the main process, with this script's data | {own:.0f} | |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--notes", type=int, default=100_000, help="in the batch (%(default)s)")
    count = parser.parse_args().notes
    print("| A worker's memory | MB | Goal: under |\n| --- | --- | --- |")
    with TemporaryDirectory() as folder:
        for rows in (long_notes(Path(folder)), batch(Path(folder), count)):
            for row in rows:
                print(row, flush=True)


if __name__ == "__main__":
    main()
