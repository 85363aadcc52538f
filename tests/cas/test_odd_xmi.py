import pytest
from hypothesis import given
from hypothesis import strategies as st

import clincoref
from clincoref.cas import types
from clincoref.cas.access import add, add_all, maker, select
from clincoref.cas.xmi import markup
from clincoref.cas.xmi.reader import Reader
from clincoref.cas.xmi.writer import Writer
from support import chains_in, load_strictly, pipeline, write, xmi

TEXT = "A mass was seen. It is firm."


def nodes(*rows):
    element = '<syntax:ConllDependencyNode xmi:id="{}" sofa="1" begin="{}" end="{}" id="1" head="{}" postag="NN"/>'
    return xmi(TEXT, "".join(element.format(*row) for row in rows), " ".join(str(row[0]) for row in rows))


def blank_reader():
    return Reader(markup.parse(xmi(TEXT))[0], clincoref.load_typesystem(), [])


def test_a_cycle_of_heads_is_named():
    with pytest.raises(clincoref.NoteError, match="with id 2: its heads lead into a cycle"):
        pipeline().process_xmi(nodes((2, 0, 1, 3), (3, 2, 6, 2)))


def test_a_node_may_be_empty_or_its_own_head():
    cas = load_strictly(pipeline().process_xmi(nodes((2, 0, 0, 3), (3, 2, 6, 3)))[0])
    assert [markable.get_covered_text() for markable in cas.select(types.MARKABLE)] == ["mass"]


def test_a_parse_that_is_there_twice_counts_once():
    cas = pipeline("parse").process(TEXT)
    first = select(cas, types.DEPENDENCY_NODE)
    features = ("begin", "end", "id", "postag", "deprel")
    second = {id(node): add(cas, types.DEPENDENCY_NODE, **{f: getattr(node, f) for f in features}) for node in first}
    for node in first:
        second[id(node)].head = second.get(id(node.head))
    assert chains_in(pipeline().process(cas)) == [["A mass", "It"]]


def test_a_coarse_tag_stands_in_for_a_missing_one():
    parsed = pipeline("parse").process_text(TEXT)[0].replace(b" postag=", b" feats=")
    assert chains_in(load_strictly(pipeline().process_xmi(parsed)[0])) == [["A mass", "It"]]


def test_the_xmi_namespace_may_have_any_prefix_and_comments_stay():
    data = xmi(TEXT).replace(b"xmi:", b"x:").replace(b"xmlns:xmi", b"xmlns:x") + b"<!-- last -->"
    output = pipeline().process_xmi(data)[0]
    assert output.endswith(b"<!-- last -->") and chains_in(load_strictly(output)) == [["A mass", "It"]]


@given(st.lists(st.none() | st.text("a &<>\"'\t\r\n]é😊")))
def test_new_strings_stay_text(values):
    reader = blank_reader()
    for value in values:
        add(reader.cas, types.SEGMENT, id=value)
    assert [segment.id for segment in select(load_strictly(Writer(reader).document()), types.SEGMENT)] == values


def test_a_new_string_that_xml_cannot_hold_fails_the_note():
    reader = blank_reader()
    add(reader.cas, types.SEGMENT, id="a\x1b")
    with pytest.raises(clincoref.NoteError, match="forbids"):
        Writer(reader)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(9, 20))))
def test_adding_in_bulk_equals_adding_one_by_one(spans):
    bulk, single = blank_reader().cas, blank_reader().cas
    for half in (spans[::2], spans[1::2]):
        add_all(bulk, [maker(bulk, types.MARKABLE)(begin=begin, end=end) for begin, end in half])
        for begin, end in half:
            add(single, types.MARKABLE, begin=begin, end=end)
    found = []
    for cas in (bulk, single):
        covered = cas.select_covered(types.MARKABLE, add(cas, types.SENTENCE, begin=3, end=15))
        found.append([(m.xmiID, m.get_covered_text()) for m in [*cas.select(types.MARKABLE), *covered]])
    assert found[0] == found[1]


def test_a_piper_that_names_an_impossible_file_is_a_wrong_call(tmp_path):
    with pytest.raises(clincoref.SetupError):
        clincoref.load(write(tmp_path, {"p.piper": "load " + "x" * 300}) / "p.piper")
