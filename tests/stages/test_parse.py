import pytest
import spacy

import clincoref
from clincoref.cas import types
from clincoref.cas.access import select
from support import load_strictly, piped, write, xmi


def test_the_parse_follows_ctakes_contract(tmp_path):
    cas = piped(tmp_path, "add sections", "add parse").process("She has 2 lung nodules.\nIt doesn't hurt")
    tokens = select(cas, types.TOKEN)
    assert [token.tokenNumber for token in tokens] == list(range(11))
    kinds = [types.short(token.type.name).removesuffix("Token") for token in tokens]
    assert kinds == [
        *("Word", "Word", "Num", "Word", "Word", "Punctuation", "Newline"),
        *("Word", "Word", "Contraction", "Word"),
    ]
    assert [sentence.sentenceNumber for sentence in select(cas, types.SENTENCE)] == [0, 1]
    root, *nodes = select(cas, types.DEPENDENCY_NODE)[:7]
    assert (root.id, root.get_covered_text(), root.form, root.head) == (0, "She has 2 lung nodules.", None, None)
    assert [(node.id, node.lemma, node.postag, node.deprel, node.head.id) for node in nodes] == [
        (1, "she", "PRP", "nsubj", 2),
        (2, "have", "VBZ", "root", 0),
        (3, "2", "CD", "num", 5),
        (4, "lung", "NN", "nn", 5),
        (5, "nodule", "NNS", "dobj", 2),
        (6, ".", ".", "punct", 2),
    ]


def test_given_tokens_are_parsed_as_they_are(tmp_path):
    spans = [(0, 1), (1, 2), (2, 5), (6, 10)]
    tokens = "".join(
        f'<syntax:WordToken xmi:id="{n}" sofa="1" begin="{b}" end="{e}"/>' for n, (b, e) in enumerate(spans, 2)
    )
    cas = load_strictly(piped(tmp_path, "add parse").process_xmi(xmi("X-ray done", tokens, "2 3 4 5"))[0])
    assert [token.xmiID for token in select(cas, types.TOKEN) if token.partOfSpeech] == [2, 3, 4, 5]
    assert [node.form for node in select(cas, types.DEPENDENCY_NODE) if node.id] == ["X", "-", "ray", "done"]


@pytest.mark.parametrize(
    ("kind", "spans"),
    [
        ("textspan:Sentence", [(0, 12), (13, 21)] * 2),
        ("textspan:Sentence", [(0, 15), (7, 21)]),
        ("syntax:WordToken", [(0, 1), (2, 6), (7, 11), (11, 12), (13, 15), (16, 21)] * 2),
    ],
)
def test_a_word_is_parsed_once_though_the_inputs_layers_repeat_it(tmp_path, kind, spans):
    elements = "".join(f'<{kind} xmi:id="{n}" sofa="1" begin="{b}" end="{e}"/>' for n, (b, e) in enumerate(spans, 2))
    note = xmi("A mass grew. It hurts", elements, " ".join(str(n + 2) for n in range(len(spans))))
    cas = load_strictly(piped(tmp_path, "add parse").process_xmi(note)[0])
    assert " ".join(node.form for node in select(cas, types.DEPENDENCY_NODE) if node.id) == "A mass grew . It hurts"


def test_a_very_long_sentence_is_one_tree(tmp_path):
    nodes = select(piped(tmp_path, "add parse").process("Na 140 K 4.1 " * 300), types.DEPENDENCY_NODE)
    assert (len(nodes), [node.deprel for node in nodes].count("root")) == (1201, 1)


def test_another_spacy_pipeline_must_tag_and_parse(tmp_path):
    spacy.blank("en").to_disk(tmp_path / "blank")
    with pytest.raises(clincoref.SetupError, match="needs a tagger and a parser"):
        piped(tmp_path, "add parse parser=blank")
    with pytest.raises(clincoref.SetupError, match="no_such_model"):
        piped(tmp_path, "add parse parser=no_such_model")


def test_a_site_can_replace_the_rules(tmp_path):
    ours = 'abbreviations = ["Hosp"]\nunfinished = []\nopeners = []\nanswers = []'
    write(tmp_path, {"ours.toml": ours, "bad.toml": "openers = []"})
    assert len(piped(tmp_path, "add parse rules=ours.toml").process("At Hosp. North.").select(types.SENTENCE)) == 1
    with pytest.raises(clincoref.SetupError, match=r"abbreviations.*bad.toml"):
        piped(tmp_path, "add parse rules=bad.toml")
