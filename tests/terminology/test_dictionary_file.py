import copy
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clincoref.errors import SetupError
from clincoref.terminology.compiler import compile_dictionary
from clincoref.terminology.dictionary import Dictionary
from clincoref.terminology.facts import IsA, SemanticType, Term


def disease(concept_id, text):
    return [Term(concept_id, text), SemanticType(concept_id, "T047")]


FACTS = disease("X:1", "zorb pox") + disease("X:2", "zorba")


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "odd name #1 100%?" / "d.sqlite"
    compile_dictionary(path, FACTS, "test 1")
    return path


def test_an_entry_tells_whether_a_longer_term_goes_on(path):
    entries = {key: Dictionary(path).entry(key) for key in ("zor", "zorb", "zorb pox")}
    summary = {key: ([concept.id for concept in entry.concepts], entry.continues) for key, entry in entries.items()}
    assert summary == {"zor": ([], False), "zorb": ([], True), "zorb pox": (["X:1"], False)}


def test_an_unknown_concept_has_no_ancestors(path):
    assert Dictionary(path).ancestors("C0000000") == frozenset()


def test_reading_writes_nothing_and_a_copy_reopens_the_file(path):
    before = path.read_bytes()
    assert copy.deepcopy(Dictionary(path)).release == "test 1"
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)


def test_the_same_facts_give_the_same_bytes(path, tmp_path):
    compile_dictionary(tmp_path / "again", FACTS, "test 1")
    assert (tmp_path / "again").read_bytes() == path.read_bytes()


def test_another_format_version_is_refused(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE about SET format = 0")
    with pytest.raises(SetupError, match=r"format 0.*clincoref dictionary"):
        Dictionary(path)


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: b"1|fever\n"])
def test_any_other_file_is_refused(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(SetupError, match="not a compiled dictionary"):
        Dictionary(path)


def test_a_failed_build_leaves_the_old_file(path):
    with pytest.raises(SetupError, match="no term"):
        compile_dictionary(path, [Term("X:1", "untyped")], "test 2")
    assert (list(path.parent.iterdir()), Dictionary(path).release) == ([path], "test 1")


def test_an_added_term_loses_its_meaning_in_the_base(path, tmp_path):
    compile_dictionary(tmp_path / "d", disease("Y:1", "Zorba"), "test 2", base=Dictionary(path).facts())
    assert {(text, c.id) for text, c in Dictionary(tmp_path / "d").terms()} == {("zorb pox", "X:1"), ("zorba", "Y:1")}


IDS = [f"X:{number}" for number in range(6)]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.builds(IsA, st.sampled_from(IDS), st.sampled_from(IDS)), max_size=12))
def test_ancestors_are_all_that_links_reach_even_in_cycles(tmp_path_factory, links):
    path = tmp_path_factory.mktemp("graph") / "d"
    compile_dictionary(path, [*(fact for each in IDS for fact in disease(each, "zorb")), *links], "test")
    for start in IDS:
        reached = {start}
        for _ in IDS:
            reached |= {link.parent for link in links if link.id in reached}
        assert Dictionary(path).ancestors(start) == reached - {start}
