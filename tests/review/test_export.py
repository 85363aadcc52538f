import re

import cassis
import pytest

import clincoref
from clincoref.cas.access import select
from clincoref.cas.styles import STYLES_NAME
from clincoref.cli.main import main
from clincoref.review.highlights import HIGHLIGHT, chain_type


@pytest.fixture(scope="module")
def resolved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("resolved")
    (folder / "notes/deep").mkdir(parents=True)
    (folder / "notes/deep/two.txt").write_text(
        "😊 The patient is well. A mass was seen. It is firm. She walks.", "utf-8"
    )
    (folder / "notes/none.txt").write_text("")
    clincoref.run(folder / "notes", folder / "out")
    return folder / "out"


def highlights(folder, name):
    cas = cassis.load_cas_from_xmi(folder / name, clincoref.load_typesystem(folder / "TypeSystem.xml"))
    return [(mention.type.name, mention.get_covered_text()) for mention in select(cas, HIGHLIGHT)]


def test_each_chain_has_its_own_type_and_colour(resolved, tmp_path):
    assert main(["export", str(resolved), str(tmp_path)]) == 0
    first, second = chain_type(1), chain_type(2)
    expected = [(first, "The patient"), (second, "A mass"), (second, "It"), (first, "She")]
    assert highlights(tmp_path, "deep/two.txt.xmi") == expected
    assert highlights(tmp_path, "none.txt.xmi") == []
    colours = dict(re.findall(r"(\S+)\.style=color=(-\d+);", (tmp_path / STYLES_NAME).read_text()))
    assert colours[first] != colours[second]


def test_exporting_an_export_adds_nothing(resolved, tmp_path):
    once, twice = tmp_path / "once", tmp_path / "twice"
    assert main(["export", str(resolved), str(once)]) == main(["export", str(once), str(twice)]) == 0
    assert highlights(twice, "deep/two.txt.xmi") == highlights(once, "deep/two.txt.xmi")


def test_a_broken_note_fails_alone(resolved, tmp_path, capsys):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/good.xmi").write_bytes((resolved / "deep/two.txt.xmi").read_bytes())
    (tmp_path / "in/bad.xmi").write_text("<xmi")
    assert main(["export", str(tmp_path / "in"), str(tmp_path / "view")]) == 1
    assert "failed: bad.xmi" in capsys.readouterr().err
    assert len(highlights(tmp_path / "view", "good.xmi")) == 4


def test_text_is_refused_with_the_remedy(resolved, tmp_path, capsys):
    assert main(["export", str(resolved.parent / "notes"), str(tmp_path)]) == 2
    assert "clincoref run" in capsys.readouterr().err


def test_a_run_keeps_the_users_colours_and_takes_them_for_no_note(resolved, tmp_path):
    assert (resolved / STYLES_NAME).is_file()
    (tmp_path / STYLES_NAME).write_text("mine")
    summary = clincoref.run(resolved, tmp_path, "sections")
    assert (summary.notes, summary.failures, (tmp_path / STYLES_NAME).read_text()) == (2, {}, "mine")
