"""Compile a generated UMLS release, and time lookup in it: python benchmarks/dictionary_scale.py [MRCONSO_ROWS]

The release holds the built-in dictionary's terms, and is filled up with random phrases of their words. Those end in
a made-up word, so that lookup follows them but finds the same in both dictionaries. The identifiers are made up too.
"""

import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from concepts import microseconds_a_token, training_notes

from clincoref.terminology.dictionary import BUILT_IN, Dictionary
from clincoref.terminology.words import fold

TERMS_A_CONCEPT = 4
COMMAND = "import sys; from clincoref.cli.main import main; sys.exit(main())"


def generate(folder: Path, rows: int) -> None:
    real: dict[tuple[str, str], list[str]] = {}
    for text, concept in Dictionary(BUILT_IN).terms():
        real.setdefault((concept.id, concept.tuis[0]), []).append(text)
    words = [word for texts in real.values() for text in texts for word in text.split()]
    waiting = [(tui, texts) for (_, tui), texts in real.items()]
    chance = random.Random(0)
    with (
        (folder / "MRCONSO.RRF").open("w", encoding="utf-8") as names,
        (folder / "MRSTY.RRF").open("w", encoding="utf-8") as types,
        (folder / "MRREL.RRF").open("w", encoding="utf-8") as relations,
    ):
        number = 0
        while rows > 0:
            number += 1
            lengths = [chance.randint(1, 5) for _ in range(TERMS_A_CONCEPT)]
            phrases = [" ".join([*chance.choices(words, k=length), f"zq{number}"]) for length in lengths]
            tui, texts = waiting.pop() if waiting else ("T047", phrases)
            cui = f"C{number:07}"
            for index, text in enumerate(texts[:rows]):
                names.write(f"{cui}|ENG|{'S' if index else 'P'}|L1|PF|S1|Y|A1||||MADEUP|PT|{number}|{text}|0|N||\n")
            rows -= len(texts)
            types.write(f"{cui}|{tui}|A1|Type|AT1||\n")
            # A tree, with a link back down now and then to make cycles.
            for parent in [number // 8, number * 8] if number % 100 == 0 else [number // 8]:
                relations.write(f"{cui}|A1|AUI|PAR|C{parent:07}|A1|AUI|inverse_isa|R1||MADEUP|MADEUP|||N||\n")
                relations.write(f"C{parent:07}|A1|AUI|CHD|{cui}|A1|AUI|isa|R1||MADEUP|MADEUP|||N||\n")


def cold_start(path: Path, notes: list[str]) -> float:
    fold.cache_clear()
    return microseconds_a_token(path, notes)


def main(rows: int) -> None:
    with TemporaryDirectory() as scratch:
        folder, compiled = Path(scratch), Path(scratch, "umls.sqlite")
        generate(folder, rows)
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", COMMAND, "dictionary", compiled, "--umls", folder], check=True)
        elapsed, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        print(
            f"{rows:,} MRCONSO rows: {elapsed:.0f} s, of CPU {usage.ru_utime + usage.ru_stime:.0f} s; "
            f"peak memory {usage.ru_maxrss / 1024:.0f} MB; file {compiled.stat().st_size / 2**20:.0f} MB"
        )
        notes = training_notes()
        for name, path in (("built-in", BUILT_IN), ("generated", compiled)):
            started = time.process_time()
            Dictionary(path)
            opening = 1000 * (time.process_time() - started)
            best = min(cold_start(path, notes) for _ in range(3))
            print(f"{name}: opens in {opening:.1f} ms; {best:.1f} microseconds a token, the best of three")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000)
