import json
import logging

import pytest

from clincoref.cli.main import main
from clincoref.corpora.output import write_corpus
from clincoref.errors import SetupError
from clincoref.evaluation.scoring import evaluate
from corpus_samples import SAMPLES, dkpro
from marked_notes import marked
from support import command, write

NODULE = marked("[A nodule]1 was found. [It]1 measures 4 mm.", "a/b", {1: "problem"})
POLYP = marked("[A polyp]1 was seen. [It]1 was removed.", "c")


@pytest.fixture
def scored(capsys, monkeypatch):
    # The command points the log at this test's standard error, which closes with the test.
    monkeypatch.setattr(logging.getLogger("clincoref"), "handlers", [])

    def run(*arguments):
        assert main(["evaluate", *map(str, arguments)]) == 0
        output = capsys.readouterr().out
        return json.loads(output) if "--json" in arguments else output

    return run


def test_the_output_of_run_is_scored_against_the_gold_that_its_texts_came_from(tmp_path):
    write_corpus([NODULE], tmp_path / "gold.conllu", "corefud")
    assert command("convert", "gold.conllu", "texts", "--to", "text", cwd=tmp_path).returncode == 0
    assert command("run", "texts", "out", cwd=tmp_path).returncode == 0
    result = command("evaluate", "gold.conllu", "out", "--json", "--by-note", cwd=tmp_path)
    summary = json.loads(result.stdout)
    assert summary["muc"] == summary["by_note"]["a/b"]["bcub"] == {"recall": 1, "precision": 1, "f1": 1}
    assert not result.stderr


@pytest.mark.parametrize("name", SAMPLES)
def test_any_format_may_be_scored_against_any_other(tmp_path, name, scored):
    gold, system = write(tmp_path / "gold", SAMPLES[name]), write(tmp_path / "system", SAMPLES["conll"])
    assert scored(gold, system, "--json", "--singletons")["conll"]["f1"] == 1


def test_two_annotators_are_scored_against_each_other(tmp_path, scored):
    text, spans = "A polyp was seen. It was removed. The polyp was benign.", [(0, 7), (18, 20), (34, 43)]
    write(tmp_path, {"ann.xmi": dkpro(text, spans), "bo.xmi": dkpro(text, spans[:2], spans[2:])})
    summary = scored(tmp_path / "ann.xmi", tmp_path / "bo.xmi", "--json", "--list-errors")
    assert summary["muc"] == pytest.approx({"recall": 1 / 2, "precision": 1, "f1": 2 / 3})
    assert summary["agreement"]["kappa"] == 0
    assert summary["error_list"] == [
        {"note": "ann", "error": "false_new", "span": [34, 43], "gold_antecedent": [18, 20], "system_antecedent": None}
    ]


def test_with_no_links_muc_is_zero_and_the_singleton_policy_is_printed(tmp_path, scored):
    path = tmp_path / "n.conll"
    write_corpus([marked("[mass]1 [liver]2")], path, "conll")
    summary = scored(path, path, "--json", "--singletons")
    assert [summary[metric]["f1"] for metric in ("muc", "bcub", "ceafe", "ceafm", "blanc")] == [0, 1, 1, 1, 1]
    assert summary["singletons"]
    assert "singletons kept; counts pooled" in scored(path, path, "--singletons")
    assert "singletons dropped" in scored(path, path)


def test_the_full_report_holds_no_note_text(tmp_path, scored):
    write_corpus([NODULE, POLYP], tmp_path / "gold.jsonl", "jsonl")
    write_corpus([NODULE, POLYP._replace(chains=[])], tmp_path / "system", "ctakes")
    options = "--by-note", "--list-errors", "--against", tmp_path / "gold.jsonl"
    report = scored(tmp_path / "gold.jsonl", tmp_path / "system", *options)
    for part in ("95% interval", "\nproblem ", "\na/b ", "worse on 1", "c: false new at 18-20", "kappa"):
        assert part in report
    assert "polyp" not in report


def test_repeated_gold_spans_are_in_the_json(tmp_path, scored):
    row = {"text": "a b", "chains": [{"mentions": [[0, 1], [2, 3], [2, 3]]}]}
    write(tmp_path, {"n.jsonl": json.dumps(row)})
    assert scored(tmp_path, tmp_path, "--json")["flaws"]["gold"] == {"repeated": 1}


def test_notes_with_the_same_text_are_paired_by_their_file_names():
    gold = [POLYP._replace(id="site/1"), POLYP._replace(id="site/2.txt", chains=[])]
    assert evaluate(gold, [POLYP._replace(id="2", chains=[]), POLYP._replace(id="1")]).conll == 1


@pytest.mark.parametrize(
    ("gold", "system", "message"),
    [
        ([NODULE, POLYP], [NODULE], "only in the gold: 'c'"),
        ([NODULE], [NODULE, POLYP], "only in the system output: 'c'"),
        ([NODULE], [NODULE, NODULE], "more than one note with the id 'a/b'"),
        ([NODULE], [NODULE._replace(chains=None)], "no labels: 'a/b'"),
        ([NODULE], [NODULE._replace(text=NODULE.text.replace("4", "5"))], "differs from the gold's, at offset 32$"),
        ([NODULE], [NODULE._replace(text=NODULE.text + " More.")], "differs from the gold's, at its end"),
    ],
)
def test_notes_that_do_not_pair_are_refused(gold, system, message):
    with pytest.raises(SetupError, match=message):
        evaluate(gold, system)


@pytest.mark.parametrize(("unpaired", "recall"), [("skip", 1), ("empty", 0.5)])
def test_a_missing_note_may_be_skipped_or_scored_as_empty(unpaired, recall, caplog):
    assert evaluate([NODULE, POLYP], [NODULE], unpaired=unpaired).scores["muc"].recall == recall
    assert "only in the gold: 'c'" in caplog.text
