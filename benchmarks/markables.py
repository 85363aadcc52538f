"""How many gold mentions have a markable with their head word: python benchmarks/markables.py"""

from pathlib import Path

import clincoref
from clincoref.corpora.formats import read_corpus
from clincoref.stages.mention_table import MentionStage

NOTES = Path(__file__).resolve().parents[2] / "shared/data/clinical"


def main() -> None:
    pipeline, stage = clincoref.load(), MentionStage()
    for corpus in ("dev", "transfer-dev"):
        gold = by_head = exact = markables = 0
        for note in read_corpus(NOTES / f"{corpus}.jsonl"):
            table = stage.mention_table(pipeline.process(note.text))
            heads = [(m.words.begin[m.head_index], m.words.end[m.head_index]) for m in table]
            markables += len(table)
            for mention in (mention for chain in note.chains for mention in chain.mentions):
                gold += 1
                by_head += any(begin < mention.head_end and mention.head_begin < end for begin, end in heads)
                exact += any((m.begin, m.end) == mention.span for m in table)
        found = f"by head {by_head / gold:.1%}, exact {exact / gold:.1%}"
        print(f"{corpus}: {gold} gold mentions, {markables} markables; {found}")


if __name__ == "__main__":
    main()
