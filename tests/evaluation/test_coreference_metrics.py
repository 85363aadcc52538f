import csv
import json
import subprocess
import sys
from itertools import combinations
from random import Random

import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score

from clincoref.corpora.formats import read_corpus
from clincoref.corpora.notes import GoldChain, GoldMention
from clincoref.corpora.output import write_corpus
from clincoref.errors import SetupError
from clincoref.evaluation.agreement import agreement
from clincoref.evaluation.matching import compare
from clincoref.evaluation.metrics import conll_score, count, scores
from clincoref.evaluation.mistakes import mistakes
from clincoref.evaluation.scoring import evaluate
from clincoref.evaluation.significance import intervals, wilcoxon
from marked_notes import marked
from support import SHARED, needs_shared

CASES = SHARED / "data/conll-scorer"


def reference_rows():
    lines = (CASES / "expected.tsv").read_text().splitlines() if CASES.is_dir() else []
    return [pytest.param(row, id=f"{row['id']}-{row['metric']}") for row in csv.DictReader(lines, delimiter="\t")]


def lettered(labels, name="note"):
    """One mention for each digit, in the chain of that number. A dash is a word that is no mention."""
    return marked(" ".join("x" if label == "-" else f"[x]{label}" for label in labels), name)


@needs_shared
@pytest.mark.parametrize("row", reference_rows())
def test_the_reference_scorers_cases(row):
    evaluation = evaluate(read_corpus(CASES / row["key"]), read_corpus(CASES / row["response"]), singletons=True)
    expected = [float(row[part]) for part in ("recall", "precision", "f1")]
    assert evaluation.scores[row["metric"]] == approx(expected, abs=1e-5)


@needs_shared
@pytest.mark.parametrize("corpus", ["dev", "patients-dev"])
def test_agreement_with_an_independent_scorer(tmp_path, corpus):
    path, chance = SHARED / f"data/clinical/{corpus}.jsonl", Random(0)
    gold, system = read_corpus(path), []
    for note in gold:
        chains = [GoldChain("", []) for _ in note.chains]
        for number, chain in enumerate(note.chains):
            for m in chain.mentions:
                words_before = [note.text.rfind(" ", 0, max(m.begin - n, 0)) + 1 for n in (2, 9)]
                begin = chance.choice(
                    [m.begin, m.begin, m.head_begin, *(b for b in words_before if note.text[b].strip())]
                )
                target = chains[number] if chance.random() < 0.8 else chance.choice(chains)
                target.mentions.append(GoldMention(begin, chance.choice([m.end, m.head_end]), m.head_begin, m.head_end))
        system.append(note._replace(id=f"{note.id}.txt", chains=chains))
    write_corpus(system, tmp_path, "ctakes")
    line = [sys.executable, SHARED / "tools/score.py", "score", path, tmp_path]
    theirs = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)
    exact, by_head = (evaluate(gold, read_corpus(tmp_path), match) for match in ("exact", "head"))
    assert exact.conll < by_head.conll < 1
    assert round(100 * exact.conll, 1) == theirs["conll_exact_spans"]
    assert round(100 * by_head.conll, 1) == theirs["conll"]
    assert round(100 * by_head.without_people()["conll"].f1, 1) == theirs["conll_without_people"]


def test_lea_weighs_each_chains_found_links_by_its_size():
    recall, precision, _ = scores([count(["abc", "defg"], ["ab", "cd", "fghi"])])["lea"]
    assert (recall, precision) == approx(((3 * 1 / 3 + 4 * 1 / 6) / 7, (2 * 1 + 2 * 0 + 4 * 1 / 6) / 8))


def test_lea_finds_a_singleton_only_as_a_singleton():
    assert scores([count(["a", "b"], ["a", "bc"])])["lea"].recall == 0.5


def test_counts_are_pooled_so_a_note_without_links_does_not_drag_muc_down():
    assert conll_score([(["ab"], ["ab"]), (["a", "b"], ["a", "b"])]) == 1


def test_nothing_to_score_is_zero():
    assert conll_score([]) == conll_score([([], [])]) == 0


@pytest.mark.parametrize(
    ("system", "matched"),
    [
        ("a [large mass]1 in the liver; [it]1", True),
        ("a large mass in [the liver]1; [it]1", False),
        ("[a large]1 mass in the liver; [it]1", False),
    ],
)
def test_a_mention_matches_by_covering_the_gold_head(system, matched):
    notes = [marked("[a large mass in the liver]1; [it]1")], [marked(system)]
    assert (evaluate(*notes).scores["muc"].f1, evaluate(*notes, "head").scores["muc"].f1) == (0, matched)


def test_two_mentions_never_stand_for_one():
    evaluation = evaluate([marked("[a large mass]1; [it]1")], [marked("[a large [mass]1]1; [it]1")], "head")
    assert evaluation.scores["mentions"][:2] == approx((1, 2 / 3))


def test_scores_by_kind():
    gold = marked("[she]1 [her]1 [mass]2 [it]2 [that]2 a b c d", kinds={1: "person", 2: "problem"})
    system = marked("[she]1 [her]1 [mass]2 [it]2 that [a]3 [b]3 [c]4 [d]4", kinds={3: "problem"})
    evaluation = evaluate([gold], [system])
    by_kind = {kind: found["muc"][:2] for kind, found in evaluation.by_kind().items()}
    assert by_kind == {"person": (1, 1), "problem": (0.5, 0.5), "(none)": (0, 0)}
    assert evaluation.without_people()["muc"][:2] == approx((1 / 2, 1 / 3))


@pytest.mark.parametrize(
    ("gold", "system", "expected"),
    [
        ("1122", "1122", {}),
        ("1111", "1122", {2: "false_new"}),
        ("111", "11-", {2: "false_new"}),
        ("1122", "1111", {2: "false_anaphor"}),
        ("1212", "1111", {1: "false_anaphor"}),
        ("11-", "111", {2: "false_anaphor"}),
        ("1212", "1221", {2: "wrong_link", 3: "wrong_link"}),
    ],
)
def test_error_classes(gold, system, expected):
    assert {m.span[0] // 2: m.error for m in mistakes(compare(lettered(gold), lettered(system)))} == expected


@pytest.mark.parametrize("seed", range(5))
def test_kappa_and_alpha_equal_their_definitions(seed):
    chance = Random(seed)
    notes = [["".join(chance.choices("1234", k=9)) for _ in range(2)] for _ in range(3)]
    links = [[a == b for note in notes for a, b in combinations(note[side], 2)] for side in (0, 1)]
    units = [
        [{(n, other) for other in range(9) if labels[other] == labels[place]} for labels in note]
        for n, note in enumerate(notes)
        for place in range(9)
    ]

    def distance(a, b):
        return 1 - len(a & b) / len(a | b) * (1 if a == b else 2 / 3 if a < b or b < a else 1 / 3)

    by_chance = [distance(*pair) for pair in combinations([value for unit in units for value in unit], 2)]
    alpha = 1 - sum(distance(*unit) for unit in units) / len(units) / (sum(by_chance) / len(by_chance))
    found = agreement(compare(*map(lettered, note), singletons=True) for note in notes)
    assert found == approx((cohen_kappa_score(*links), alpha))


def test_agreement_is_undefined_when_chance_explains_it():
    assert agreement([compare(lettered("11"), lettered("11"))]) == (None, None)


def corpus_of(*labellings):
    return [lettered(labels, str(number)) for number, labels in enumerate(labellings)]


def test_the_wilcoxon_test_leaves_out_ties():
    gold = corpus_of(*["1111"] * 8)
    worse = evaluate(gold, corpus_of("1111", "1111", "1122", "111-", "11--", "----", "1122", "111-"))
    assert wilcoxon(evaluate(gold, gold), worse) == approx((2 / 2**6, 6, 0, 2))
    assert wilcoxon(worse, worse) == (1, 0, 0, 8)
    with pytest.raises(SetupError, match="different notes"):
        wilcoxon(worse, evaluate(gold[:2], gold[:2]))


def test_intervals_hold_the_score_and_narrow_with_more_notes():
    few, many = (evaluate(corpus_of(*["1111"] * 2 * n), corpus_of(*["1111", "11--"] * n)) for n in (5, 50))
    (low, high), (inner_low, inner_high) = intervals(few)["conll"], intervals(many)["conll"]
    assert low < inner_low < many.conll < inner_high < high
    assert intervals(few) == intervals(few)
