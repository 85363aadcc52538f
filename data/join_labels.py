"""Join our labels to the third-party texts that they point into: python data/join_labels.py TEXT_FOLDER OUTPUT"""

import hashlib
import json
import sys
from pathlib import Path

from clincoref.corpora.jsonl import read_notes
from clincoref.files import write_atomically

LABELS = Path(__file__).with_name("labels.jsonl")


def main(folder: Path, output: Path) -> None:
    rows = [json.loads(line) for line in LABELS.read_text(encoding="utf-8").splitlines()]
    sources = {row["source"] for row in rows}
    texts = {(source, note.id): note.text for source in sources for note in read_notes(folder / f"{source}.jsonl.gz")}
    for row in rows:
        row["text"] = texts[row["source"], row["id"]]
        if not hashlib.sha256(row["text"].encode()).hexdigest().startswith(row["sha256"]):
            sys.exit(f"{row['id']}: the text is not the one that was labelled")
    write_atomically(output, "".join(json.dumps(row) + "\n" for row in rows).encode())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
