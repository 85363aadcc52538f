import random
import re
from importlib.util import find_spec

import numpy as np
import pytest

import clincoref
from clincoref.cli.main import main
from clincoref.coref.knowledge import unit_length
from clincoref.coref.weights import DEFAULT_MODEL, load_weights
from clincoref.corpora.formats import read_corpus
from clincoref.corpora.output import write_corpus
from clincoref.engine.pipeline import read_pipeline
from clincoref.terminology.dictionary import Dictionary
from clincoref.training.examples import NO_CHAIN
from clincoref.training.model import Trainer
from clincoref.training.retrofit import retrofit
from clincoref.training.sources import xmi_by_text
from marked_notes import marked
from support import REPOSITORY, chains_in, write, xmi

needs_gensim = pytest.mark.skipif(not find_spec("gensim"), reason="gensim has no wheels for this Python")

TRAIN, TEST = REPOSITORY / "examples/corpus/train", REPOSITORY / "examples/corpus/test"
EASY = "A nodule was found in the lung. The nodule is small."
CONTEXTS = ["none", "tags", "vectors"]


@pytest.fixture
def train(capsys):
    """Run the command in this process, and give what it logged."""

    def run(*arguments, status=0):
        assert main(["train", *map(str, arguments)]) == status
        return capsys.readouterr().err

    return run


def corpus(path, *markups):
    write_corpus([marked(markup, f"n{n}") for n, markup in enumerate(markups)], path, "jsonl", TRAIN)
    return path


def content(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def resolve_with(model, text):
    return chains_in(clincoref.load(model / "pipeline.piper").process(text))


def test_a_descriptor_chooses_the_family_and_the_model_folder_can_move(train, tmp_path):
    write(tmp_path, {"site.piper": "set method=pair decoder=closest_first\nload default"})
    log = train(TRAIN, tmp_path / "model", "--pipeline", tmp_path / "site.piper")
    moved = (tmp_path / "model").rename(tmp_path / "moved here")
    assert resolve_with(moved, EASY) == [["A nodule", "The nodule"]]
    assert load_weights(moved, "resolver").description.items() >= {"method": "pair", "decoder": "closest_first"}.items()
    assert "holds words" in log
    assert "nodule" not in log


def test_the_seed_decides_every_byte(train, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train(TRAIN, tmp_path / name, "--seed", seed)
    assert content(tmp_path / "a") == content(tmp_path / "b") != content(tmp_path / "c")


def test_dev_chooses_c_and_the_threshold_and_is_never_learnt_from(train, tmp_path):
    dev = corpus(tmp_path / "dev.jsonl", *(f"[A zorbule]1 of {n} mm grew. [The zorbule]1 is firm." for n in range(3)))
    log = train(TRAIN, dev, tmp_path / "model", "--method", "mention_ranking", "--dev", dev)
    chosen = load_weights(tmp_path / "model", "resolver").description
    assert f"chose C = {chosen['C']:g} " in log
    assert f"chose threshold = {chosen['threshold']:g} " in log
    assert "3 training notes are also tuned or tested on" in log
    assert "zorbule" not in chosen["vocabulary"]["head"]


def test_without_dev_a_slice_is_tuned_on_and_the_paper_keeps_its_zero_margin(train, tmp_path):
    log = train(TRAIN, TRAIN, TRAIN, tmp_path / "model", "--pipeline", "paper")
    assert re.search(r"tuning on 6 notes.*chose C.*fitting on all 30", log, re.DOTALL)
    found = load_weights(tmp_path / "model", "resolver").description
    assert (found["method"], found["features"], found["threshold"]) == ("synchronous", "published", 0.5)


@pytest.mark.parametrize("pipeline", ["default", "paper"])
def test_adding_to_a_shipped_model_keeps_what_it_knew(train, tmp_path, pipeline):
    notes = corpus(tmp_path / "c.jsonl", *(f"[A zorbule]1 grew for {n} days. [It]1 is firm." for n in range(2, 8)))
    train(notes, tmp_path / "model", "--add", "--pipeline", pipeline)
    vocabulary = load_weights(tmp_path / "model", "resolver").description["vocabulary"]
    assert {"nodule", "zorbule"} <= {value for values in vocabulary.values() for value in values}
    assert resolve_with(tmp_path / "model", EASY) == [["A nodule", "The nodule"]]


def test_people_are_learnt_where_the_patterns_do_not_fit_the_corpus(train, tmp_path):
    names = ["Olga", "Maria", "Nadia", "Anna", "Laura", "Emma"]
    story = "[{}]1 wrote a book. [She]1 sold [her]1 house. [{}]2 runs a shop. [She]2 lost [her]2 dog."
    notes = corpus(tmp_path / "c.jsonl", *(story.format(a, b) for a in names for b in names if a != b))
    train(notes, tmp_path / "model", "--method", "mention_ranking")
    assert "add people" not in (tmp_path / "model/pipeline.piper").read_text()
    found = resolve_with(tmp_path / "model", re.sub(r"\[|\]\d", "", story).format("Julia", "Sarah"))
    assert found == [["Julia", "She", "her"], ["Sarah", "She", "her"]]


def test_the_layers_of_a_corpus_in_xmi_are_reused(tmp_path):
    concept = '<textsem:MedicationMention xmi:id="2" sofa="1" begin="0" end="7"/>'
    write(tmp_path, {"a.xmi": xmi("Zorbule helped.", concept, "2"), "other.xml": "<typeSystemDescription/>"})
    trainer, notes = Trainer(read_pipeline("default")), read_corpus(tmp_path)
    assert [mention.group for mention in trainer.examples(notes, xmi_by_text([tmp_path]))[0].mentions] == ["drug"]
    assert [mention.group for mention in trainer.examples(notes)[0].mentions] == [""]


def test_a_gold_singleton_is_in_no_chain():
    [example] = Trainer(read_pipeline("default")).examples([marked("[A polyp]1 and [a cyst]2. [The cyst]2 grew.")])
    assert example.entities.tolist() == [NO_CHAIN, 1, 1]


@needs_gensim
def test_raw_notes_alone_add_their_words_to_the_present_model(train, tmp_path):
    known = load_weights(DEFAULT_MODEL, "words")
    words, chance = [*known.description["words"][:400], "zorbule"], random.Random(0)
    texts = {f"raw/{n}.txt": " ".join(chance.sample(words, len(words))) for n in range(5)}
    train(tmp_path / "model", "--text", write(tmp_path, texts) / "raw")
    learnt = load_weights(tmp_path / "model", "words")
    assert "zorbule" in learnt.description["words"]
    assert (learnt.arrays["vectors"][: len(known.arrays["vectors"])] == known.arrays["vectors"]).all()
    assert resolve_with(tmp_path / "model", EASY) == [["A nodule", "The nodule"]]


def test_retrofitting_draws_synonyms_together_and_leaves_other_words():
    vectors = unit_length(retrofit(["tylenol", "acetaminophen", "zorbule"], np.eye(3), Dictionary()).astype(float))
    assert vectors[0] @ vectors[1] > 0.5
    assert vectors[2].tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a labelled CORPUS"),
        ([TRAIN / "note-01.txt"], "no labels"),
        ([TRAIN, "--method", "sieve"], "needs no training"),
        ([TRAIN, "--method", "pairs"], "Did you mean 'pair'"),
        ([TRAIN, "--method", "pair", "--add"], "has method 'network'"),
        ([TRAIN, "--context", "tags"], "for the linear methods"),
        ([TRAIN, "--threshold", "3"], "from 0 to 1"),
        ([TRAIN, "--dev", TRAIN], "every training note"),
        ([TRAIN, "--hold-out", TRAIN], "overlaps"),
        ([TRAIN, "--pipeline", "sections"], "no `resolver`"),
        pytest.param([TRAIN, "--text", TEST], "too few for word vectors", marks=needs_gensim),
    ],
)
def test_a_wrong_call_says_why_and_leaves_nothing(train, tmp_path, arguments, message):
    assert message in train(*arguments[:1], tmp_path / "model", *arguments[1:], status=2)
    assert not (tmp_path / "model").exists()


def test_a_failure_part_way_leaves_the_old_model(train, tmp_path):
    train(TRAIN, tmp_path / "model", "--method", "pair")
    before = content(tmp_path / "model")
    assert "nothing to learn" in train(corpus(tmp_path / "c.jsonl", "A polyp."), tmp_path / "model", status=2)
    assert content(tmp_path / "model") == before


def test_a_forgotten_output_does_not_write_into_a_corpus(train, tmp_path):
    write(tmp_path, {"note.txt": "A polyp."})
    assert "holds other files" in train(TRAIN, tmp_path, status=2)
    assert list(content(tmp_path)) == ["note.txt"]


def test_the_experiments_print_every_table(capsys, tmp_path):
    assert main(["experiments", *map(str, [TRAIN, TEST, TEST, "--match", "head", "--keep", tmp_path])]) == 0
    tables = re.findall(r"^(\d)\. .*\n\n.*\n.*\n((?:\|.*\n)+)", capsys.readouterr().out, re.MULTILINE)
    assert [(number, rows.count("\n")) for number, rows in tables] == [("1", 2), ("2", 2), ("3", 4), ("3", 4)]
    for _, rows in tables:
        _, *others = ([cell.strip() for cell in row.split("|")] for row in rows.splitlines())
        assert all(float(row[5]) > 40 and 0 < float(row[7]) <= 1 for row in others)
    widths = [len(load_weights(tmp_path / f"synchronous-{c}-gold", "resolver").arrays["context"]) for c in CONTEXTS]
    assert widths[0] == 0 < widths[1] < widths[2] == 600
