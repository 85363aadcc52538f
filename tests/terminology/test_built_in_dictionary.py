import pytest

from clincoref.errors import SetupError
from clincoref.terminology.built_in import LEXICON, merge, read_built_in
from clincoref.terminology.compiler import compile_dictionary
from clincoref.terminology.dictionary import BUILT_IN, Dictionary
from clincoref.terminology.lexicon import read_lexicon
from clincoref.terminology.obo import Node
from clincoref.terminology.words import key_of

DICTIONARY = Dictionary(BUILT_IN)


def concept(term, dictionary=DICTIONARY):
    (only,) = dictionary.entry(key_of(term)).concepts
    return only


@pytest.mark.parametrize(
    ("one", "other"),
    [("Lasix", "furosemide"), ("heart attack", "myocardial infarction"), ("HTN", "hypertension"), ("renal", "kidney")],
)
def test_synonyms_share_a_concept(one, other):
    assert concept(one) == concept(other)


@pytest.mark.parametrize(
    ("narrow", "broad"),
    [
        ("adenocarcinoma", "carcinoma"),
        ("carcinoma", "tumour"),
        ("cholangiocarcinoma", "mass"),
        ("nodule", "lesion"),
        ("tamoxifen", "medication"),
        ("ribavirin", "drug"),
        ("Keflex", "antibiotic"),
        ("colectomy", "procedure"),
        ("thymectomy", "surgery"),
        ("MRI", "study"),
        ("headache", "symptom"),
        ("PICC", "catheter"),
    ],
)
def test_ancestry_runs_one_way(narrow, broad):
    assert concept(broad).id in DICTIONARY.ancestors(concept(narrow).id)
    assert concept(narrow).id not in DICTIONARY.ancestors(concept(broad).id)


def test_a_wrong_cross_reference_does_not_merge_two_diseases():
    assert concept("Barrett esophagus").id != concept("esophageal adenocarcinoma").id


def test_a_part_is_not_a_kind_of_its_whole():
    assert concept("heart").id not in DICTIONARY.ancestors(concept("mitral valve").id)


def test_the_shipped_file_is_up_to_date_with_the_lexicon():
    for entry in (entry for path in LEXICON.glob("*.txt") for entry in read_lexicon(path)):
        assert {(concept(term).name, concept(term).tuis) for term in (entry.name, *entry.synonyms)} == {
            (entry.name, (entry.tui,))
        }
        assert {concept(parent).id for parent in entry.parents} <= DICTIONARY.ancestors(concept(entry.name).id)


def test_merging_joins_by_name_and_keeps_the_sources_identifiers(tmp_path):
    sources = [
        Node("A:1", "Zorb Diseases", ["Disease, Zorb", "ZRBD", "nuisance"], tui="T047"),
        Node("B:1", "zorb disease", cuis=["C0000001"], tui="T033"),
        Node("B:2", "acute zorb disease", parents=["B:1"], tui="T047"),
    ]
    (tmp_path / "words.txt").write_text("[T047]\nailment\n[T191: ailment]\nzorbs | zorb disease\n")
    compile_dictionary(tmp_path / "d", merge(sources, read_lexicon(tmp_path / "words.txt"), ["nuisance"]), "test")
    merged = Dictionary(tmp_path / "d")
    assert {text for text, c in merged.terms() if c.id == "C0000001"} == {"zorbs", "zorb disease", "zorb diseases"}
    assert concept("zorbs", merged).tuis == ("T191",)
    assert merged.ancestors("B:2") == {"C0000001", "CLINCOREF:ailment"}


@pytest.mark.parametrize(
    ("lexicon", "message"),
    [
        ("zorb\n", "words.txt:1: expected a heading"),
        ("[T047]\nzorb | quib\nblor | quibs\n", "'quibs' under both"),
        ("[T047: quib]\nzorb\n", "'quib' as a parent"),
    ],
)
def test_a_faulty_lexicon_is_refused(tmp_path, lexicon, message):
    (tmp_path / "words.txt").write_text(lexicon)
    with pytest.raises(SetupError, match=message):
        merge([], read_lexicon(tmp_path / "words.txt"), [])


def test_rebuilding_without_the_wheels_says_how_to_get_them(tmp_path):
    with pytest.raises(SetupError, match="pip download"):
        read_built_in(tmp_path)
