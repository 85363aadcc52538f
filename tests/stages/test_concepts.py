import logging
import re

import pytest
from cassis import Cas, load_cas_from_xmi
from hypothesis import given, settings
from hypothesis import strategies as st

from clincoref.cas import types
from clincoref.cas.access import add, members_of
from clincoref.cas.concepts import concept_ids, concept_mentions, group_of, semantic_types
from clincoref.cas.records import read_record
from clincoref.cas.typesystem import load_typesystem
from clincoref.errors import SetupError
from clincoref.stages.concepts import Concepts
from clincoref.terminology.bsv import read_bsv
from clincoref.terminology.compiler import compile_dictionary
from clincoref.terminology.dictionary import BUILT_IN, Dictionary
from clincoref.terminology.facts import SemanticType, Term
from clincoref.text.segmenter import Segmenter

CONCEPTS = Concepts()
SEGMENTER = Segmenter()


def ctakes_tokens(text, begin, end):
    return [token.span() for token in re.compile(r"\w+|\n|\S").finditer(text, begin, end)]


def note(text, tokenize=SEGMENTER.tokens, tags=None):
    cas = Cas(load_typesystem(), sofa_string=text)
    for start, stop in SEGMENTER.sentences(text, 0, len(text)):
        add(cas, types.SENTENCE, begin=start, end=stop)
        for begin, end in tokenize(text, start, stop):
            kind = types.NEWLINE_TOKEN if text[begin] == "\n" else types.WORD_TOKEN
            add(cas, kind, begin=begin, end=end, partOfSpeech=(tags or {}).get(text[begin:end], "NN"))
    return cas


def mentions(text, annotator=CONCEPTS, **options):
    annotator.process(cas := note(text, **options))
    return concept_mentions(cas)


def found(text, annotator=CONCEPTS, **options):
    return [f"{m.get_covered_text()}/{group_of(m)}" for m in mentions(text, annotator, **options)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She takes tamoxifen. The drug is well tolerated.", ["tamoxifen/drug", "drug/drug"]),
        ("A Foley drained after the colectomy.", ["Foley/device", "colectomy/procedure"]),
        ("Creatinine rose, with nausea.", ["Creatinine/lab", "nausea/finding"]),
        ("He was all well, as it is.", []),
        ("ALL MARKS ARE GONE.", []),
        ("He has ALL and two UTIs.", ["ALL/disorder", "UTIs/disorder"]),
        ("Crohn's disease and Crohn disease.", ["Crohn's disease/disorder", "Crohn disease/disorder"]),
        ("Oedema, tumours and metastases.", ["Oedema/finding", "tumours/disorder", "metastases/disorder"]),
        ("😊 Me\u0301nie\u0300re disease.", ["Me\u0301nie\u0300re disease/disorder"]),
        ("It is in the chest. Pain is mild.", ["chest/anatomy", "Pain/finding"]),
        ("Chest, pain.", ["Chest/anatomy", "pain/finding"]),
        ("PHYSICAL EXAM: Her physical exam was normal.", ["physical exam/procedure"]),
        ("Perineural invasion: No", ["Perineural invasion/disorder"]),
        ("Ascending colon cancer.", ["Ascending colon cancer/disorder", "Ascending colon/anatomy", "colon/anatomy"]),
        ("", []),
    ],
)
def test_finds(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize("tokenize", [SEGMENTER.tokens, ctakes_tokens])
def test_hyphens_and_hard_wraps_match_under_either_tokenizer(tokenize):
    text = "A 55-year-old had an x-ray and a back-up plan for what was thought to be atrial\nfibrillation."
    expected = ["x-ray/procedure", "atrial\nfibrillation/disorder", "atrial/anatomy"]
    assert found(text, tokenize=tokenize) == expected


@pytest.mark.parametrize(("tag", "expected"), [("NN", ["back/anatomy"]), ("RB", []), (None, ["back/anatomy"])])
def test_an_ambiguous_word_must_be_a_noun(tag, expected):
    assert found("back", tags={"back": tag}) == expected


def test_a_mention_has_ctakes_features_and_survives_xmi():
    CONCEPTS.process(cas := note("Hypertension."))
    (mention,) = concept_mentions(load_cas_from_xmi(cas.to_xmi(), cas.typesystem))
    (concept,) = members_of(mention.ontologyConceptArr)
    assert (mention.type.name, mention.typeID, mention.discoveryTechnique) == (types.DISORDER_MENTION, 2, 1)
    assert mention.polarity is None
    assert (concept.cui, concept.tui, concept.preferredText) == ("C0020538", "T047", "hypertension")
    assert not cas.select(types.UMLS_CONCEPT)


def test_a_concept_without_a_cui_keeps_its_sources_code():
    (concept,) = members_of(mentions("colectomy")[0].ontologyConceptArr)
    assert (concept.cui, concept.codingScheme, concept.code) == (None, "MSH", "D003082")


def test_an_unlisted_word_gets_a_type_from_its_ending_but_no_identifier():
    (mention,) = mentions("A zorvectomy was done.")
    assert (group_of(mention), semantic_types(mention), concept_ids(mention)) == ("procedure", {"T061"}, set())


@pytest.mark.parametrize(
    "text",
    [
        "She has pleural effusion (PE). The PE is small.",
        "She has PE (pleural effusion). The PE is small.",
        "She has pleural effusions (PEs). The PEs are small.",
    ],
)
def test_an_abbreviation_that_the_note_defines_takes_the_long_forms_concept(text):
    problems = [concept_ids(m) for m in mentions(text) if group_of(m) == "disorder"]
    assert problems == [concept_ids(mentions("pleural effusion")[0])] * 3


def test_a_definition_overrides_the_dictionary_in_its_own_note_only():
    assert found("She lives in Connecticut (CT). CT is far.") == []
    assert found("A CT was done.") == ["CT/procedure"]


def test_brackets_that_define_nothing_change_nothing():
    assert found("A mass (MRI) and a rash (XY).") == ["mass/finding", "MRI/procedure", "rash/finding"]


def test_a_new_drug_has_the_sites_identifier_or_no_concept(tmp_path):
    text = "Started zorvalimab. The drug caused a rash."
    assert found(text) == ["drug/drug", "rash/finding"]

    (tmp_path / "site.bsv").write_text("SITE:17|T121|zorvalimab\n")
    compile_dictionary(tmp_path / "d", read_bsv(tmp_path / "site.bsv"), "site 7", base=Dictionary(BUILT_IN).facts())
    Concepts(dictionary=tmp_path / "d").process(cas := note(text + " Not zorvalimib."))
    new, drug, _ = map(concept_ids, concept_mentions(cas))
    assert new == {"SITE:17"}
    assert drug == Dictionary(tmp_path / "d").ancestors("SITE:17")
    assert read_record(cas, "concepts") == {"dictionary": "site 7"}


def test_a_term_in_two_groups_gets_a_mention_in_each(tmp_path):
    facts = [Term("X:1", "zorb"), SemanticType("X:1", "T047"), Term("X:2", "zorb"), SemanticType("X:2", "T121")]
    compile_dictionary(tmp_path / "d", facts, "test")
    assert found("zorb", Concepts(dictionary=tmp_path / "d")) == ["zorb/disorder", "zorb/drug"]


def test_a_missing_dictionary_names_the_parameter_the_path_and_the_command(tmp_path):
    with pytest.raises(SetupError, match=r"'dictionary'.*absent\.sqlite.*clincoref dictionary"):
        Concepts(dictionary=tmp_path / "absent.sqlite")


def test_the_release_is_logged_once_and_no_note_text(caplog):
    with caplog.at_level(logging.DEBUG, "clincoref"):
        mentions("She takes tamoxifen.", Concepts())
    assert caplog.messages == [f"dictionary: {Dictionary(BUILT_IN).release}"]


@pytest.mark.parametrize(("overwrite", "expected"), [(False, ["Mild"]), (True, ["nausea"])])
def test_existing_mentions_are_reused_unless_overwritten(overwrite, expected):
    cas = note("Mild nausea.")
    add(cas, types.FINDING_MENTION, begin=0, end=4)
    for _ in range(2):
        Concepts(overwrite=overwrite).process(cas)
    assert [mention.get_covered_text() for mention in concept_mentions(cas)] == expected


PIECES = ["chest", "pain", "colon", "cancer", "CC", "x", "ray", "back", "'s", "-", " ", " ", "\n", "(", ")", ". "]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join))
def test_any_text_gives_trimmed_distinct_mentions_whatever_the_tokens(text):
    ours, theirs = ([(m.begin, m.end) for m in mentions(text, tokenize=t)] for t in (SEGMENTER.tokens, ctakes_tokens))
    assert ours == theirs
    assert len(set(ours)) == len(ours)
    assert all(text[begin:end] == text[begin:end].strip() != "" for begin, end in ours)
