import contextlib
import warnings

import cassis
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import clincoref
from clincoref.cas import types
from clincoref.cas.access import add, create, make_list, members_of, select
from clincoref.cas.xmi import markup
from clincoref.cas.xmi.reader import Reader
from clincoref.cas.xmi.writer import Writer
from support import (
    SHARED,
    XMI_ID,
    chains_in,
    content_of,
    load_strictly,
    named,
    needs_shared,
    piped,
    pipeline,
    xmi,
)

TEXT = "A mass was seen. It is firm."
UIMA = SHARED / "data/uima"
FIXTURES = sorted([*UIMA.rglob("*.xmi"), *(SHARED / "data/stages/e3c").glob("*.xml")])
CTAKES = UIMA / "ctakesparser-jl/mts_sample_note_97_1152.txt.xmi"
OUR_LAYERS = {"Markable", "CollectionTextRelation", "RelationArgument"}
FILLED_IN = {"polarity", "uncertainty", "conditional", "generic", "subject", "historyOf", "bodySide", "bodyLocation"}


def run(data):
    return pipeline().process_xmi(data)[0]


def edit(data, change, typesystem=None):
    reader = Reader(markup.parse(data)[0], typesystem or clincoref.load_typesystem(), ["uima.cas.TOP"])
    change(reader.cas)
    Writer(reader).write()
    return etree.tostring(reader.root)


def test_inline_lists_keep_their_members_and_order(tmp_path):
    data = xmi(
        TEXT,
        '<textsem:Markable xmi:id="2" sofa="1" begin="0" end="6"/><textsem:Markable xmi:id="3" sofa="1" begin="17" '
        'end="19"/><textsem:SemanticRoleRelation xmi:id="4"/><textsem:SemanticRoleRelation xmi:id="5"/>'
        '<textsem:Predicate xmi:id="6" sofa="1" begin="11" end="15" relations="5 4"/>'
        '<relation:CollectionTextRelation xmi:id="7" members="2 3"/>',
        "2 3 6 7",
    )
    cas = load_strictly(piped(tmp_path, "add parse", "add people").process_xmi(data)[0])
    [predicate] = cas.select(types.PREFIX + "textsem.Predicate")
    assert [relation.xmiID for relation in members_of(predicate.relations)] == [5, 4]
    assert chains_in(cas) == chains_in(load_strictly(run(data))) == [["A mass", "It"]]


def test_undeclared_types_and_features_come_back_and_are_named():
    elements = (
        '<textspan:Sentence xmi:id="2" sofa="1" begin="0" end="16" siteCode="7"/>'
        '<example:TumorSize xmi:id="3" sofa="1" begin="2" end="6" mm="40"><axes>a</axes></example:TumorSize>'
    )
    output, statistics = pipeline().process_xmi(xmi(TEXT, elements, "2 3"))
    assert elements.encode() in output
    assert statistics.undeclared == {"org.example.TumorSize", types.SENTENCE + ":siteCode"}


def test_new_ids_avoid_a_sofa_that_is_not_first():
    output = run(xmi(TEXT, '<textspan:Segment xmi:id="1" sofa="6" begin="0" end="28" id="SIMPLE_SEGMENT"/>', "1", 6))
    ids = [element.get(XMI_ID) for element in etree.fromstring(output) if element.get(XMI_ID)]
    assert len(ids) == len(set(ids))
    assert chains_in(load_strictly(output)) == [["A mass", "It"]]


VIEWS = xmi(
    TEXT,
    '<textsem:Markable xmi:id="4" sofa="2"/><textsem:Markable xmi:id="5" sofa="3" begin="2" end="6"/>',
    more='<cas:Sofa xmi:id="2" sofaNum="2" sofaID="UriView" sofaURI="file:/a.txt"/><cas:View sofa="2" members="4"/>'
    f'<cas:Sofa xmi:id="3" sofaNum="3" sofaID="GoldView" sofaString="{TEXT}"/><cas:View sofa="3" members="5"/>',
)


def members_by_sofa(data):
    return {view.get("sofa"): view.get("members").split() for view in named(data, "View")}


def test_only_the_chosen_view_gains_annotations(tmp_path):
    output = run(VIEWS)
    assert [members_by_sofa(output)[sofa] for sofa in "23"] == [["4"], ["5"]]
    assert named(output, "Sofa")[1].get("sofaURI") == "file:/a.txt"

    output = piped(tmp_path, "set AeViews=GoldView", "load default").process_xmi(VIEWS)[0]
    assert [members_by_sofa(output)[sofa] for sofa in "12"] == [[], ["4"]]
    assert chains_in(load_strictly(output).get_view("GoldView")) == [["A mass", "It"]]


def test_a_missing_view_is_named(tmp_path):
    with pytest.raises(clincoref.NoteError, match=r"unknown view 'Gold'.*GoldView"):
        piped(tmp_path, "add sections AeViews=Gold").process_xmi(VIEWS)


@pytest.mark.parametrize(("members", "count"), [("", 0), ("2  3", 2), (" 3&#10;2 ", 2)])
def test_member_lists_may_be_spaced_any_way(members, count):
    elements = "".join(f'<textspan:Paragraph xmi:id="{n}" sofa="1" begin="0" end="{n}"/>' for n in (2, 3))
    reader = Reader(markup.parse(xmi(TEXT, elements, members))[0], clincoref.load_typesystem(), [types.PARAGRAPH])
    assert len(reader.cas.select(types.PARAGRAPH)) == count


def test_a_cas_without_text_passes_through():
    data = xmi("").replace(b'sofaString=""', b'sofaURI="file:/scan.png"')
    assert etree.tostring(etree.fromstring(run(data))) == etree.tostring(etree.fromstring(data))


def test_offsets_are_utf16_in_xmi_and_code_points_in_python():
    text = "😊 " + TEXT
    markables = named(pipeline().process_text(text)[0], "Markable")
    assert {("3", "9"), ("20", "22")} <= {(markable.get("begin"), markable.get("end")) for markable in markables}
    [chain] = clincoref.chains(pipeline().process(text))
    assert [(mention.begin, mention.end) for mention in chain.mentions] == [(2, 8), (19, 21)]


def test_characters_that_xml_forbids_become_spaces():
    for output, statistics in (
        pipeline().process_text("A polyp was found.\fIt was\x1b removed."),
        pipeline().process_xmi(
            xmi("A polyp was found.@It was$ removed.")
            .replace(b"1.0", b"1.1", 1)
            .replace(b"@", b"&#12;")
            .replace(b"$", b"&#x1B;")
        ),
    ):
        cas = load_strictly(output)
        assert cas.sofa_string == "A polyp was found. It was  removed."
        assert (chains_in(cas), statistics.replaced_characters) == ([["A polyp", "It"]], 2)


def test_a_replaced_structure_stays_in_the_file_only_if_something_refers_to_it():
    elements = (
        '<textsem:Markable xmi:id="20" sofa="1" begin="2" end="6"/><example:Flag xmi:id="30" about="20"/>'
        '<textsem:Markable xmi:id="21" sofa="1" begin="7" end="10" ontologyConceptArr="22"/>'
        '<refsem:UmlsConcept xmi:id="22" code="gone"/>'
    )
    output, statistics = pipeline().process_xmi(xmi(TEXT, elements, "20 21 30"))
    ids = {element.get(XMI_ID) for element in etree.fromstring(output)}
    assert ids & {"20", "21", "22", "30"} == {"20", "30"}
    assert "20" not in members_by_sofa(output)["1"]
    assert statistics.replaced == {types.MARKABLE: 2}


def test_an_annotator_may_change_features_fill_collections_and_add_views():
    def change(cas):
        [node] = select(cas, types.PREFIX + "syntax.TreebankNode")
        node.nodeTags.elements.append("b c")
        node.nodeType, node.end = None, 3
        view = cas.create_view("Second")
        view.sofa_string = "😊 mass"
        member = add(view, types.MARKABLE, begin=2, end=6, confidence=float("inf"))
        add(view, types.CHAIN, members=make_list(view, [member] * 3000))
        add(view, types.PREFIX + "syntax.TreebankNode", nodeTags=create(view, "uima.cas.StringArray", elements=["<"]))

    node = '<syntax:TreebankNode xmi:id="2" sofa="1" begin="0" end="1" nodeType="NP"><nodeTags>a</nodeTags></syntax:TreebankNode>'  # noqa: E501
    cas = load_strictly(edit(xmi("😊 mass", node, "2").replace(b'end="1"', b'end="2"'), change))
    [node] = cas.select(types.PREFIX + "syntax.TreebankNode")
    assert (node.nodeTags.elements, node.nodeType, node.get_covered_text()) == (["a", "b c"], None, "😊 m")
    second = cas.get_view("Second")
    assert chains_in(second) == [["mass"] * 3000]
    assert second.select(types.MARKABLE)[0].confidence == float("inf")
    assert second.select(types.PREFIX + "syntax.TreebankNode")[0].nodeTags.elements == ["<"]


SECRET = "Zebulon has gout"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (xmi(SECRET)[:-60], "not well-formed XML at line 1"),
        (b"<Zebulon>has gout</Zebulon>", "not XMI"),
        (xmi(SECRET).replace(b"has", b"&Zebulon;"), "not well-formed"),
        (xmi(SECRET).replace(b"?>", b'?><!DOCTYPE x [<!ENTITY e "Zebulon">]>'), "DOCTYPE"),
        (xmi(SECRET, members="9"), "lists the id 9, which does not exist"),
        (xmi(SECRET, '<textspan:Sentence xmi:id="2" sofa="1" begin="0" end="99"/>', "2"), "outside the text"),
        (xmi(SECRET, '<textspan:Sentence xmi:id="2" sofa="1" begin="Zebulon"/>', "2"), "'begin' is not a number"),
        (xmi(SECRET, '<syntax:ConllDependencyNode xmi:id="2" sofa="1" head="8"/>', "2"), "refers to the id 8"),
        (xmi(SECRET, '<example:A xmi:id="2"/><example:B xmi:id="2"/>'), "two elements have the id 2"),
        (b"\x89PNG\r\n\x1a\n\x00", "not well-formed"),
    ],
)
def test_bad_xmi_gets_its_cause_and_no_note_text(data, cause):
    with pytest.raises(clincoref.NoteError, match=cause) as raised:
        run(data)
    assert "Zebulon" not in str(raised.value)


WORDS = [
    "A mass",
    "It",
    "the",
    "left knee",
    "😊",
    "\r\n",
    "\n",
    "\r",
    "\t",
    ". ",
    ": ",
    "<&\"'>",
    "She",
    "no",
    "İ",
    "4",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=25).map(" ".join))
def test_our_xmi_read_by_cassis_equals_the_cas_that_the_annotators_made(text):
    written = load_strictly(pipeline().process_text(text)[0])
    assert len(written.sofa_string) == len(text)
    assert content_of(written) == content_of(pipeline().process(text))


@given(st.data())
def test_damaged_xmi_is_processed_or_refused_with_a_cause(data):
    whole = pipeline().process_text("She has a mass in the left lung. It is firm.")[0]
    place = data.draw(st.sampled_from([n for n, byte in enumerate(whole) if chr(byte).isdigit() or byte == ord('"')]))
    damaged = (
        whole[:place] + data.draw(st.sampled_from([b"", b"0", b"1", b"9", b"-1", b"x", b" 3"])) + whole[place + 1 :]
    )
    with contextlib.suppress(clincoref.NoteError):
        assert named(run(damaged), "Sofa")


@needs_shared
@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_nothing_outside_our_layers_is_lost_or_changed(path):
    before, after = markup.parse(path.read_bytes())[0], etree.fromstring(run(path.read_bytes()))
    kept = {(element.tag, element.get(XMI_ID)): element for element in after.iterchildren("*")}
    replaced = {e.get(XMI_ID) for e in before.iterchildren("*") if etree.QName(e).localname in OUR_LAYERS}
    for element in before.iterchildren("*"):
        name = etree.QName(element).localname
        if name == "View":
            [twin] = [view for view in after.findall("{*}View") if view.get("sofa") == element.get("sofa")]
            assert set(element.get("members", "").split()) - replaced <= set(twin.get("members", "").split())
        elif element.get(XMI_ID) not in replaced:
            twin = kept[element.tag, element.get(XMI_ID)]
            changed = {key for key, _ in set(element.items()) ^ set(twin.items())}
            assert changed <= (FILLED_IN if name.endswith("Mention") else {"partOfSpeech"} - set(element.keys()))
            assert [(part.tag, part.text) for part in element] == [(part.tag, part.text) for part in twin]


@needs_shared
@pytest.mark.parametrize("declared", sorted(UIMA.glob("*/typesystems/*.xml")), ids=lambda path: path.name)
def test_what_cassis_loads_strictly_it_loads_after_us_and_reads_as_we_do(declared):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            theirs = cassis.load_typesystem(declared)
        except ValueError:
            pytest.skip("cassis' example of an invalid type system")
        ours = clincoref.load(typesystem=declared)
        for path in UIMA.rglob("*.xmi"):
            try:
                expected = cassis.load_cas_from_xmi(path, theirs)
            except Exception:
                continue
            output = ours.process_xmi(path.read_bytes())[0].decode()
            loads_with = theirs if theirs.contains_type(types.MARKABLE) else ours.typesystem
            assert cassis.load_cas_from_xmi(output, loads_with).sofa_string == expected.sofa_string
            # cassis misreads these: it leaves offsets unconverted, and changes nulls and empty strings.
            if path.stem not in ("half", "unindexed", "nullelem", "strarr", "cas_with_collections"):
                read = Reader(markup.parse(path.read_bytes())[0], ours.typesystem, ["uima.cas.TOP"]).cas
                assert repr(sorted(map(repr, content_of(read)))) == repr(
                    sorted(map(repr, content_of(cassis.load_cas_from_xmi(path, ours.typesystem))))
                ), path


@needs_shared
def test_real_ctakes_tokens_parse_and_concepts_are_reused():
    before, after = CTAKES.read_bytes(), run(CTAKES.read_bytes())
    for name in ("Sentence", "WordToken", "ConllDependencyNode", "SignSymptomMention", "UmlsConcept"):
        assert len(named(after, name)) == len(named(before, name)) > 0
    assert named(after, "Paragraph") and named(after, "TimeMention") and named(after, "CollectionTextRelation")
    assert {"SIMPLE_SEGMENT", "chief_complaint"} <= {segment.get("id") for segment in named(after, "Segment")}
