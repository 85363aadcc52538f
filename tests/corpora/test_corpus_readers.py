import json
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clincoref.corpora.formats import read_corpus
from clincoref.corpora.heads import guess_head
from clincoref.corpora.notes import Flaw, count_flaws
from clincoref.corpora.overlap import read_without
from clincoref.errors import ClincorefError, SetupError
from corpus_samples import CHAINS, SAMPLES, TEXT, anafora, conllu, dkpro, markables
from marked_notes import heads_of, words_of
from support import SHARED, needs_shared, write, xmi


def read_one(folder, files):
    (note,) = read_corpus(write(folder, files))
    return note


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_note_from_its_folder_or_its_file(tmp_path, name, caplog):
    note = read_one(tmp_path, SAMPLES[name])
    assert (note.id, note.text, words_of(note)) == ("n", TEXT, CHAINS)
    assert heads_of(note) == [["polyp", "It"], ["cecum"]]
    assert read_corpus(tmp_path / next(iter(SAMPLES[name]))) == [note]
    assert not caplog.text


@pytest.mark.parametrize("name", ["jsonl", "craft", "i2b2", "brat", "conll", "corefud"])
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_labels_saved_by_other_editors(tmp_path, name, encoding, line_end):
    labels, content = next(iter(SAMPLES[name].items()))
    saved = content.replace("\n", line_end).encode(encoding)
    assert words_of(read_one(tmp_path, SAMPLES[name] | {labels: saved})) == CHAINS


@pytest.mark.parametrize(
    ("phrase", "head"),
    [
        ("a 4 cm mass in the cecum", "mass"),
        ("that lesion", "lesion"),
        ("the patient's", "patient"),
        ("Dr. Lee, her surgeon", "Lee"),
        ("a chest x-ray (portable)", "x-ray"),
        ("- in situ carcinoma", "carcinoma"),
        ("%", "%"),
    ],
)
def test_guessed_heads(phrase, head):
    assert phrase[slice(*guess_head(phrase, 0, len(phrase)))] == head


def test_anafora_flaws_are_mended_counted_and_reported(tmp_path, caplog):
    text = "left and right lobes\r\nthey\n\nit"
    spans = {"1": "0,4;15,20", "2": "0,20", "3": "22,28", "4": "28,30", "5": "40,45", "6": "26,27"}
    labels = anafora(spans, ("IDENTICAL", "1", "4", "5", "6"), ("Identical", "2", "3", "9"), ("Identical", "8", "3"))
    note = read_one(tmp_path, {"n/n": text, "n/n.Coreference.gold.completed.xml": labels})
    assert (note.id, words_of(note)) == ("n/n", [["it"], ["left and right lobes", "they"]])
    assert Counter(note.flaws) == {Flaw.DANGLING: 2, Flaw.REPEATED: 2} | dict.fromkeys(
        [Flaw.DISCONTINUOUS, Flaw.OUTSIDE, Flaw.EMPTY, Flaw.SHORT_CHAIN], 1
    )
    assert f"{Flaw.DANGLING}: 2" in caplog.text
    assert "lobes" not in caplog.text


def test_anafora_gold_coreference_is_chosen_over_other_layers_and_annotators(tmp_path):
    others = dict.fromkeys(["n.Coreference.ann.completed.xml", "n.UMLS-Entity.gold.completed.xml"], anafora({}))
    assert words_of(read_one(tmp_path, SAMPLES["anafora"] | others)) == CHAINS


def test_a_chain_across_a_patients_notes_keeps_one_name(tmp_path):
    spans = {"1@e@a@gold": "0,7", "2@e@a@gold": "26,28", "3@e@b@gold": "0,9"}
    labels = anafora(spans, ("Identical", *spans))
    write(tmp_path, {"p1/p1.Thyme2v1-PostProc.gold.completed.xml": labels, "a/a": TEXT, "b/b": "The polyp is gone."})
    first, second = read_corpus(tmp_path)
    assert (words_of(first), words_of(second)) == ([["A polyp", "It"]], [["The polyp"]])
    assert (first.patient, first.chains[0].name) == (second.patient, second.chains[0].name) == ("p1", "0@r")


def test_i2b2_offsets_are_trusted_over_the_quoted_words(tmp_path):
    chains = 'c="the "big" || mass" 1:1 2:1||c="that" 2:2 2:2||c="gone" 9:0 9:0||t="coref problem"'
    note = read_one(tmp_path, {"n.txt": 'See  the   "big"\r\n|| mass it', "n.txt.chains": chains})
    assert words_of(note) == [['the   "big"\r\n|| mass', "it"]]
    assert (note.chains[0].kind, note.flaws) == ("problem", (Flaw.MISQUOTED, Flaw.OUTSIDE))


def test_brat_links_are_joined_through_events_and_equivalences(tmp_path):
    lines = [f"T{n}\tSign {2 * n} {2 * n + 1}\t{letter}" for n, letter in enumerate("abcde")]
    lines += ["E1\tSign:T1", "R1\tIDENTICAL Arg1:E1 Arg2:T0\t", "*\tCoref T2 T3", "R2\tCOREF Arg1:T3 Arg2:T1"]
    note = read_one(tmp_path, {"n.txt": "a b c d e", "n.ann": "\n".join([*lines, "R3\tCOREF Arg1:T4 Arg2:T9"])})
    assert (words_of(note), note.flaws) == ([list("abcd"), ["e"]], (Flaw.DANGLING,))


def test_corefud_contractions_gaps_empty_nodes_and_trees(tmp_path):
    content = conllu(
        *["# global.Entity = GRP-etype", "1-2 She's _ _", "1 She 3 Entity=(1-person)", "2 's 3 _", "3 in 0 _"],
        *["4 room 3 Entity=(2[1/2]-place", "5 B 4 Entity=2[1/2])|SpaceAfter=No", "6 , 4 _"],
        *["7 upstairs 4 Entity=(2[2/2]-place)", "7.1 she _ Entity=(1-person)", "", "# newpar", "1 Her 0 Entity=(1-x)"],
    )
    note = read_one(tmp_path, {"n.conllu": content})
    assert note.text == "She's in room B, upstairs\n\nHer"
    assert (words_of(note), heads_of(note)) == ([["She", "Her"], ["room B, upstairs"]], [["She", "Her"], ["room"]])
    assert [chain.kind for chain in note.chains] == ["person", "place"]
    assert sorted(note.flaws) == [Flaw.DISCONTINUOUS, Flaw.EMPTY]


def test_each_part_of_a_conll_document_is_a_note(tmp_path):
    (content,) = SAMPLES["conll"].values()
    write(tmp_path, {"key.txt": content + content.replace("part 000", "part 012")})
    assert [note.id for note in read_corpus(tmp_path)] == ["n", "n-part12"]


def test_xmi_offsets_become_code_points_in_a_projects_own_chain_layer(tmp_path):
    content = dkpro("😊 A mass. It", [(3, 9), (11, 13)]).replace(":Coreference", ":Lesion")
    assert words_of(read_one(tmp_path, {"n.xmi": content})) == [["A mass", "It"]]


def test_a_dkpro_chain_that_loops_ends(tmp_path):
    note = read_one(tmp_path, {"n.xmi": SAMPLES["dkpro"]["n.xmi"].replace('end="28"', 'end="28" next="11"')})
    assert (words_of(note), note.flaws) == (CHAINS, (Flaw.REPEATED,))


def test_a_run_over_dkpro_labels_is_read_by_its_own_annotations(tmp_path):
    labelled = dkpro(TEXT, [(26, 28)]).replace("<cas:Sofa", markables((14, 23)).replace('"10"', '"30"') + "<cas:Sofa")
    note = read_one(tmp_path, {"n.xmi": labelled.replace('members="', 'members="30 ')})
    assert (words_of(note), note.flaws) == ([["the cecum"]], (Flaw.BOTH_LAYERS,))


def test_twelve_spans_with_two_markables_each_are_reported_and_kept_once(tmp_path, caplog):
    spans = [(5 * n, 5 * n + 4) for n in range(12)] * 2
    chains = "".join(
        f'<relation:CollectionTextRelation xmi:id="{50 + n}" members="{" ".join(map(str, range(n, n + 12)))}"/>'
        for n in (10, 22)
    )
    members = " ".join(map(str, [*range(10, 34), 60, 72]))
    assert words_of(read_one(tmp_path, {"n.xmi": xmi("mass " * 12, markables(*spans) + chains, members)})) == [
        ["mass"] * 12
    ]
    assert f"{Flaw.REPEATED}: 12" in caplog.text


def test_plain_texts_are_notes_only_where_nothing_is_labelled(tmp_path, caplog):
    assert read_one(tmp_path, {"a/b.txt": "Well.", ".hidden.txt": "x"})[:3] == ("a/b", "Well.", None)
    assert read_one(tmp_path, SAMPLES["brat"]).id == "n"
    assert "no labels, left out: 'b.txt'" in caplog.text


def test_held_out_notes_may_be_in_any_format(tmp_path):
    corpus = write(tmp_path / "corpus", SAMPLES["brat"] | {"m.txt": "Nothing in common.", "m.ann": ""})
    assert [note.id for note in read_without([corpus], [write(tmp_path / "held", SAMPLES["conll"])])] == ["m"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"n.conll": "#begin document (n);\nsecret (1\n#end document"}, "n.conll:2: a mention opens"),
        ({"n.conll": "#begin document (n);\n\nsecret 1)\n#end document"}, "n.conll:3: a mention closes"),
        ({"n.conll": "#begin document (n);\nsecret (1)"}, "n.conll:1: this document has no"),
        ({"n.conllu": "# newdoc\n1 secret"}, "n.conllu:2: expected a word"),
        ({"n.ann": "\nT1\tX five\tsecret", "n.txt": "secret"}, "n.ann:2: expected a line of brat"),
        ({"n.ann": ""}, "n.ann: its text was not found"),
        ({"n.txt.chains": 'c="secret" 1:0||t="x"', "n.txt": "secret"}, "n.txt.chains:1: expected mentions"),
        ({"n.Coreference.xml": anafora({"1": "secret"}), "n": "secret"}, "n.Coreference.xml:3: expected a span"),
        ({"n.jsonl": json.dumps({"text": "secret", "chains": [{"mentions": [[0, 7]]}]})}, "n.jsonl:1: expected"),
        ({"n.xmi": "<a>\n<secret></a>"}, "n.xmi: not well-formed XML at line 2"),
        ({"n.Coreference.gold.completed.xml": ""}, "completed.xml:1: not well-formed"),
        ({"n.pdf": "secret"}, "no notes in a known format"),
    ],
)
def test_errors_name_the_place_and_not_the_words(tmp_path, files, message):
    with pytest.raises(SetupError, match=re.escape(message)) as error:
        read_corpus(write(tmp_path, files))
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=150)
@given(data=st.data())
def test_damaged_labels_give_sound_notes_or_an_error_that_names_the_file(tmp_path_factory, name, data):
    labels, content = next(iter(SAMPLES[name].items()))
    pieces = re.findall(r"\w+|\W", content)
    replacements = st.sampled_from([*sorted(set(pieces)), "", "-1", "0", "99", "1.5", "null", "9" * 5000]) | st.text(
        max_size=3
    )
    for place, piece in data.draw(st.lists(st.tuples(st.sampled_from(range(len(pieces))), replacements), max_size=3)):
        pieces[place] = piece
    folder = write(tmp_path_factory.getbasetemp() / f"damaged-{name}", SAMPLES[name] | {labels: "".join(pieces)})
    try:
        notes = read_corpus(folder / labels)
    except ClincorefError as error:
        assert labels in str(error)
        assert "polyp" not in str(error)
    else:
        for note in notes:
            mentions = [mention for chain in note.chains or [] for mention in chain.mentions]
            assert all(0 <= m.begin <= m.head_begin < m.head_end <= m.end <= len(note.text) for m in mentions)
            assert len({mention.span for mention in mentions}) == len(mentions)


@needs_shared
def test_the_thyme_demo_note_accounts_for_all_its_markables():
    folder = SHARED / "data/human-coref/thyme-demo"
    (note,) = read_corpus(folder)
    markup = next(folder.glob("*/*.Coreference.*")).read_text("utf-8")
    assert sum(map(len, words_of(note))) == markup.count("<type>Markable</type>")
    assert set(note.flaws) == {Flaw.DISCONTINUOUS, Flaw.REPEATED}


@needs_shared
def test_gum_is_rebuilt_with_its_own_sentences_and_all_its_mentions():
    for path in sorted((SHARED / "data/human-coref/gum/dev").iterdir()):
        content = path.read_text("utf-8")
        (note,) = read_corpus(path)
        assert all(sentence in note.text for sentence in re.findall(r"^# text = (.*)", content, re.MULTILINE))
        opened = sum(value.count("(") for value in re.findall(r"Entity=([^|\n]*)", content))
        assert (
            sum(map(len, words_of(note))) + count_flaws([note])[Flaw.REPEATED] + note.flaws.count(Flaw.EMPTY) == opened
        )
