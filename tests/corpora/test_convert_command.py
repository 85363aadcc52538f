import json
import logging

import cassis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clincoref.cas import types
from clincoref.cli.main import main
from clincoref.corpora.dkpro import CHAIN
from clincoref.corpora.formats import read_corpus
from clincoref.corpora.notes import Note
from clincoref.corpora.output import write_corpus
from clincoref.errors import SetupError
from clincoref.evaluation.scoring import evaluate
from corpus_samples import SAMPLES, dkpro
from marked_notes import marked, words_of
from support import SHARED, chains_in, load_strictly, needs_shared, piped, write

NOTE = marked(
    "  😊 [[Her]1 left\r\nknee]2 (#2) hurts.[It]2 is non-[tender]3;\f[she]1 rests [it. Then it]2 heals.\n",
    "a/b",
    {1: "person", 2: "anatomy"},
)
OUTPUTS = {"jsonl": "c.jsonl.gz", "conll": "c.conll", "corefud": "c.conllu", "ctakes": "c", "inception": "c"}


@pytest.fixture(autouse=True)
def own_log_handlers(monkeypatch):
    """The command points the log at this test's standard error, which closes with the test."""
    monkeypatch.setattr(logging.getLogger("clincoref"), "handlers", [])


def convert(*arguments):
    return main(["convert", *map(str, arguments)])


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("to", OUTPUTS)
def test_chains_survive_every_format(tmp_path, to):
    notes = [Note("empty", "", []), NOTE]
    write_corpus(notes, tmp_path / OUTPUTS[to], to)
    back = read_corpus(tmp_path / OUTPUTS[to])
    assert sorted(note.id for note in back) == ["a/b", "empty"]
    assert evaluate(notes, back, singletons=True).conll == 1


@pytest.mark.parametrize("to", ["jsonl", "corefud", "inception"])
def test_offsets_and_kinds_survive(tmp_path, to):
    write_corpus([NOTE], tmp_path / OUTPUTS[to], to)
    (back,) = read_corpus(tmp_path / OUTPUTS[to])
    assert back.text.replace("\f", " ") == NOTE.text.replace("\f", " ")
    assert {c.kind: [m.span for m in c.mentions] for c in back.chains} == {
        c.kind: [m.span for m in c.mentions] for c in NOTE.chains
    }


@pytest.mark.parametrize("to", OUTPUTS)
@given(parts=st.lists(st.text("ab.,#()|_- \n\t\x1b😊", max_size=5), min_size=5, max_size=5))
def test_mentions_survive_whatever_surrounds_them(tmp_path_factory, to, parts):
    note = marked("{}[[x{}]1{}y]2{}[z]1{}".format(*parts))
    output = tmp_path_factory.getbasetemp() / f"surroundings-{to}" / OUTPUTS[to]
    write_corpus([note], output, to)
    assert evaluate([note], read_corpus(output), singletons=True).conll == 1


def test_json_lines_keep_a_notes_details_and_a_chains_name(tmp_path):
    chains = [{"name": "polyp", "kind": "problem", "mentions": [[0, 7, 0, 1]]}]
    row = {"id": "n", "type": "path", "patient": "p", "date": "2020-01-02", "text": "A polyp", "chains": chains}
    assert convert(write(tmp_path, {"in.jsonl": json.dumps(row)}) / "in.jsonl", tmp_path / "out.jsonl") == 0
    assert json.loads((tmp_path / "out.jsonl").read_text()) == row


def test_mentions_that_brackets_cannot_hold_are_reported(tmp_path, caplog):
    row = {"id": "n", "text": "a b c d", "chains": [{"mentions": [[0, 5], [2, 7]]}]}
    write_corpus(read_corpus(write(tmp_path, {"in.jsonl": json.dumps(row)})), tmp_path / "out.conll", "conll")
    assert "will read as nested: 1" in caplog.text


def test_a_dkpro_chain_survives_as_ctakes_types_and_as_conll(tmp_path):
    text, chain = "A polyp was seen. It was removed. The polyp was benign.", ["A polyp", "It", "The polyp"]
    source = write(tmp_path / "in", {"n.xmi": dkpro(text, [(0, 7), (18, 20), (34, 43)])})
    assert convert(source, tmp_path / "ctakes", "--to", "ctakes") == 0
    assert chains_in(load_strictly((tmp_path / "ctakes/n.xmi").read_bytes())) == [chain]
    assert convert(tmp_path / "ctakes", tmp_path / "n.conll") == 0
    assert words_of(read_corpus(tmp_path / "n.conll")[0]) == [chain]


@needs_shared
@pytest.mark.filterwarnings("ignore")
def test_inception_output_loads_under_inceptions_own_type_system(tmp_path):
    write_corpus([NOTE], tmp_path, "inception")
    theirs = cassis.load_typesystem(SHARED / "data/uima/dkpro-cassis/typesystems/inception_typesystem.xml")
    cas = cassis.load_cas_from_xmi(tmp_path / "a/b.xmi", theirs)
    assert sorted(chain.first.get_covered_text() for chain in cas.select(CHAIN)) == [
        "Her",
        "Her left\r\nknee",
        "tender",
    ]


def test_texts_are_written_as_they_are(tmp_path):
    write_corpus([NOTE], tmp_path, "text")
    assert snapshot(tmp_path) == {tmp_path / "a/b.txt": NOTE.text.encode()}


def test_a_pipeline_without_markables_keeps_the_gold_ones(tmp_path):
    source = write(tmp_path / "in", SAMPLES["brat"])
    assert convert(source, tmp_path / "out", "--to", "markables", "--drop-singletons") == 0
    cas = load_strictly(piped(tmp_path, "add sections").process_xmi((tmp_path / "out/n.xmi").read_bytes())[0])
    assert [markable.get_covered_text() for markable in cas.select(types.MARKABLE)] == ["A polyp", "It"]
    assert not chains_in(cas)


@pytest.mark.parametrize("name", ["../x", "a/../../x", "{folder}/x", "..\\x", "C:x", ".x", "a//b", "a\0", "link/x"])
def test_an_id_never_leads_out_of_the_output_folder(tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/link").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(SetupError, match="cannot be names of files"):
        write_corpus([NOTE, NOTE._replace(id=name.format(folder=tmp_path))], tmp_path / "out", "text")
    assert not snapshot(tmp_path)


@pytest.mark.parametrize("other", ["a/b", "A/B"])
def test_notes_never_overwrite_each_other(tmp_path, other):
    with pytest.raises(SetupError, match="a/b"):
        write_corpus([NOTE, NOTE._replace(id=other)], tmp_path, "ctakes")


@pytest.mark.parametrize(
    ("source", "output", "to"),
    [
        ("lines/n.jsonl", "lines/n.jsonl", "jsonl"),
        ("brat", "brat/all.jsonl", "jsonl"),
        ("brat", "brat", "text"),
        ("brat/n.ann", "brat", "ctakes"),
        ("brat/n.ann", "brat/n.txt", "conll"),
        ("lines", "brat/n.txt/below", "text"),
    ],
)
def test_input_is_never_changed(tmp_path, source, output, to):
    write(tmp_path / "brat", SAMPLES["brat"])
    write(tmp_path / "lines", SAMPLES["jsonl"])
    before = snapshot(tmp_path)
    assert convert(tmp_path / source, tmp_path / output, "--to", to) == 2
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("to", ["text", "ctakes", "conll"])
def test_a_conversion_may_be_repeated(tmp_path, to, capsys):
    source = write(tmp_path / "in", SAMPLES["i2b2"])
    assert [convert(source, tmp_path / "out", "--to", to) for _ in range(2)] == [0, 0]
    assert "notes: 1, chains: 1, mentions in chains: 2, singletons: 1" in capsys.readouterr().out


def test_an_output_that_implies_no_format_is_refused(tmp_path, capsys):
    assert convert(write(tmp_path / "in", SAMPLES["brat"]), tmp_path / "out") == 2
    assert "--to" in capsys.readouterr().err
