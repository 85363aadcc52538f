"""A case is a text in which each mention is written [words], or [words|the attributes it must have, and no others]."""

import re
from pathlib import Path

import pytest
from cassis import Cas, load_cas_from_xmi
from hypothesis import given, settings
from hypothesis import strategies as st

from clincoref.cas import types
from clincoref.cas.access import add, create, select
from clincoref.cas.concepts import GROUPS, concept_mentions
from clincoref.cas.typesystem import load_typesystem
from clincoref.errors import SetupError
from clincoref.stages.assertion import Assertion
from clincoref.stages.markables import Markables
from clincoref.stages.parse import Parse
from clincoref.stages.sections import Sections

UIMA = Path(__file__).resolve().parents[3] / "shared/data/uima"
needs_shared = pytest.mark.skipif(not UIMA.is_dir(), reason="../shared is absent")

TYPESYSTEM = load_typesystem()
ASSERTION = Assertion()
MARK = re.compile(r"\[(?:(\w+)=)?([^]|]*)\|?([^]]*)\]")


def marked(case, default_type=types.FINDING_MENTION, typesystem=TYPESYSTEM):
    """The CAS, and each mention with what is expected of it. [anatomy=liver] chooses a concept's group."""
    cas = Cas(typesystem, sofa_string=MARK.sub(r"\2", case))
    mentions = []
    for mark in MARK.finditer(case):
        begin = len(MARK.sub(r"\2", case[: mark.start()]))
        type_name = GROUPS[mark[1]].mention_type if mark[1] else default_type
        mentions.append((add(cas, type_name, begin=begin, end=begin + len(mark[2])), mark[3]))
    return cas, mentions


def attributes(mention):
    assert mention.polarity in (-1, 1)
    values = {
        "negated": mention.polarity == -1,
        "uncertain": mention.uncertainty,
        "conditional": mention.conditional,
        "generic": mention.generic,
        "history": mention.historyOf,
        mention.subject: mention.subject != "patient",
    }
    return " ".join(name for name, value in values.items() if value)


def place(mention):
    side, location = mention.bodySide, getattr(mention, "bodyLocation", None)
    parts = [side and side.normalizedForm.value, location and location.arg2.argument.get_covered_text()]
    return " ".join(filter(None, parts))


def check(case, default_type=types.FINDING_MENTION, read=attributes, typesystem=TYPESYSTEM):
    cas, mentions = marked(case, default_type, typesystem)
    Sections().process(cas)
    ASSERTION.process(cas)
    assert [read(mention) for mention, _ in mentions] == [expected for _, expected in mentions]


USER_REPORTS = [
    "[The sentinel node] is negative for [carcinoma|negated].",
    "IMPRESSION: No [residual tumor|negated].",
    "[Perineural invasion|negated]: No\n[Lymphovascular invasion]: Present\n[Tumor deposits|negated]:none",
    "There is [no mass in the liver|negated]. [The mass in the rectum] is unchanged.",
    "[Recurrence|uncertain] cannot be excluded.",
    "Denies [fever|negated], [chills|negated], [nausea|negated], [weight loss|negated], [melena|negated] or "
    "[hematochezia|negated].[Fatigue] persists.",
    "-no [ascites|negated]\n-[liver metastasis]\n \n[Rectal mass] unchanged",
    "[Her mother] had [breast cancer|family_member]. [The patient] has [breast cancer].",
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("mention_type", [types.FINDING_MENTION, types.MARKABLE], ids=types.short)
@pytest.mark.parametrize("case", USER_REPORTS)
def test_user_reports(case, mention_type, line_end):
    check(case.replace("\n", line_end), mention_type)


@pytest.mark.parametrize(
    "case",
    [
        "[The mass] is not [tender|negated].",
        "[The mass] has not grown.",
        "No [mass|negated] in the [anatomy=liver] or [anatomy=spleen].",
        "No [anatomy=chest] [pain|negated] with [walking], [nausea|negated] or [shortness of breath|negated].",
        "No [fever|negated] but [cough] for a week.",
        "No [fever|negated] (38 C) or [rash|negated].",
        "A [cyst] (no [septa|negated]) and [edema].",
        "There was no [atypia|negated] and [mitoses] were rare.",
        "No [fever|negated] and [chills|negated] were reported.",
        "No change in [pain].",
        "He didn\u2019t report [nausea|negated], and did not tolerate [drug=metformin].",
        "No [bleeding|negated] due to [drug=warfarin].",
        "A non-[tender|negated] [mass].",
        "She is [pain|negated]-free.",
        "[Fever|negated], [cough|negated] and [rash|negated] are absent.",
        "He has [cough], [fever|negated] absent.",
        "[Invasion|negated] (small vessel): not identified",
        "[INVASION|negated]: No\n[NECROSIS|negated]:\n  Absent\n[ULCER]: Yes",
        "[Fever|negated]: no, [cough]: yes",
        "[Fever|negated]: no  [Cough]: yes [Nausea|negated]: denies\t[Weight loss]: present",
        "DENIES [RASH|negated].[FATIGUE] PERSISTS.",
        "Can't r/o [abscess|uncertain]. Cannot rule-out [sepsis|uncertain].",
        "[Abdomen]: no [masses|negated].",
        "Denies:\n- [fever|negated]\n- [chills|negated]\n[Cough] is worse.",
        "The scan shows no evidence of\n[metastasis|negated].",
        "NO [EFFUSION|negated] OR [PNEUMOTHORAX|negated]. [CARDIOMEGALY].",
        "The [procedure=biopsy] was negative. The [rash|negated] has resolved.",
        "Gram-negative [sepsis].",
        "No findings suspicious for [malignancy|negated].",
        "No [fever|negated], likely [bronchitis|uncertain].",
        "Cannot rule out [pneumonia|uncertain].",
        "?[appendicitis|uncertain]",
        "The [opacity] may represent [atelectasis|uncertain] of the [anatomy=lung].",
        "If you develop [fever|conditional] or [chills|conditional], take [drug=Tylenol].",
        "[drug=Albuterol] as needed for [wheezing|conditional].",
        "[drug=Tylenol] prn, [drug=aspirin] and [drug=morphine] p.r.n. [pain|conditional]",
        "The risks include [bleeding|generic] and [infection|generic].",
        "Seen in the [diabetes|generic] clinic.",
        "A history of [stroke|history] and [gout|history], who presents with [cough].",
        "A 3-day history of [cough].",
        "No history of [asthma|negated history].",
        "s/p [procedure=colectomy|history]",
        "PAST MEDICAL HISTORY:\n[Asthma|history]\nPLAN:\nTreat [asthma].",
        "Her daughter says that the [pain] is worse.",
        "His wife has noticed a [tremor].",
        "She lives with her husband and has [dementia].",
        "[Colon cancer|family_member] in her maternal aunt.",
        "No family history of [melanoma|negated family_member].",
        "FAMILY HISTORY:\n[Diabetes|family_member]. The patient has [asthma].",
        "His roommate has [influenza|other].",
    ],
)
def test_concepts(case):
    check(case)


@pytest.mark.parametrize(
    "case",
    [
        "[A history of stroke|history] is noted.",
        "[The nodule] is no longer seen.",
        "[Back pain] has resolved.",
        "[She] denies [it] and has no [children].",
        "No [emesis|negated] [today].",
        "FAMILY HISTORY:\n[Her father] had [a stroke|family_member].",
    ],
)
def test_markables(case):
    check(case, types.MARKABLE)


def test_parsed_markables_are_judged_at_their_heads():
    cas = Cas(TYPESYSTEM, sofa_string="There is no mass in the liver. The mass in the rectum is unchanged.")
    for annotator in (Sections(), Parse(), Markables(), ASSERTION):
        annotator.process(cas)
    negated = [m.get_covered_text() for m in select(cas, types.MARKABLE) if attributes(m)]
    assert [words.removeprefix("no ").split()[0] for words in negated] == ["mass"]
    assert select(cas, types.MARKABLE)[-1].polarity == 1


def test_a_noun_modifier_is_not_negated_with_its_noun():
    cas, [(tumor, _), (necrosis, _)] = marked("No [tumor] [necrosis].", types.MARKABLE)
    head = add(cas, types.DEPENDENCY_NODE, begin=necrosis.begin, end=necrosis.end, id=3, deprel="root")
    add(cas, types.DEPENDENCY_NODE, begin=tumor.begin, end=tumor.end, id=2, deprel="nn", head=head)
    ASSERTION.process(cas)
    assert (tumor.polarity, necrosis.polarity) == (1, -1)


def test_a_site_section_is_known_by_its_name():
    cas, [(mention, _)] = marked("[Diabetes].")
    add(cas, types.SEGMENT, begin=0, end=9, id="SIMPLE_SEGMENT")
    add(cas, types.SEGMENT, begin=0, end=9, id="10157-6", preferredText="Family Medical History:")
    ASSERTION.process(cas)
    assert mention.subject == "family_member"


def test_the_input_sentences_do_not_matter():
    cas, [(mention, _)] = marked("[Invasion]: No")
    add(cas, types.SENTENCE, begin=0, end=9)
    add(cas, types.SENTENCE, begin=10, end=12)
    ASSERTION.process(cas)
    assert mention.polarity == -1


def test_set_attributes_are_kept_on_concepts_but_not_on_markables():
    cas, [(concept, _)] = marked("No left [pain].")
    concept.polarity = 1
    markable = add(cas, types.MARKABLE, begin=3, end=12, polarity=1)
    ASSERTION.process(cas)
    assert (concept.polarity, place(concept), markable.polarity) == (1, "left", -1)
    Assertion(overwrite=True).process(cas)
    assert concept.polarity == -1


@pytest.mark.parametrize(
    "case",
    [
        "A left [anatomy=breast|left] [mass|left breast] and a right [anatomy=breast|right] [mass|right breast].",
        "A [mass|left lung] in the left upper [anatomy=lung|left].",
        "[procedure=Biopsy|liver] of the [anatomy=liver] and a right-sided [effusion|right].",
        "[Pain|bilateral knees] in both [anatomy=knees|bilateral].",
        "Left and right [anatomy=ovary|bilateral].",
        "[Edema|bilateral] bilaterally, [weakness|right] on the right.",
        "[anatomy=Kidney|left], left: [cyst]",
        "[Cough], left [anatomy=knee|left] [pain|left knee].",
        "R [anatomy=hip|right] [fracture|right hip]",
        "Both [nausea] and [vomiting].",
        "She left the [pain] clinic. Right now [fever] is down. Given 2 L [procedure=infusion].",
        "[Pain] is worse.\nLeft [anatomy=arm|left] normal.",
    ],
)
def test_side_and_site(case):
    check(case, read=place)


def test_a_side_and_site_in_the_input_stand():
    cas, [(knee, _), (pain, _), (hip, _)] = marked("Left [anatomy=knee] [pain] from the [anatomy=hip].")
    pain.bodySide = add(cas, types.SIDE_MODIFIER, begin=0, end=4, normalizedForm=create(cas, types.SIDE, value="right"))
    arg1, arg2 = (create(cas, types.RELATION_ARGUMENT, argument=mention) for mention in (pain, hip))
    add(cas, types.LOCATION_OF, arg1=arg1, arg2=arg2)
    Assertion(overwrite=True).process(cas)
    assert place(pain) == "right hip"
    assert knee.bodySide is pain.bodySide
    assert len(cas.select(types.LOCATION_OF)) == 1


def test_a_second_run_adds_nothing():
    cas, _ = marked("No [mass] in the left [anatomy=breast]. Right [anatomy=knee] [pain].")
    ASSERTION.process(cas)
    again = load_cas_from_xmi(cas.to_xmi(), TYPESYSTEM)
    before = again.to_xmi()
    Assertion(overwrite=True).process(again)
    assert again.to_xmi() == before


@needs_shared
@pytest.mark.parametrize("version", ["4.0.0", "5.1.0-and-6.0.0", "7.0.0-SNAPSHOT"])
def test_ctakes_type_systems(version):
    typesystem = load_typesystem(UIMA / f"apache-ctakes/typesystems/TypeSystem-{version}.xml")
    case = "No [procedure=biopsy|left breast] of the left [anatomy=breast|left]."
    check(case, read=place, typesystem=typesystem)


@needs_shared
def test_real_ctakes_output_keeps_its_attributes():
    typesystem = load_typesystem(UIMA / "apache-ctakes/typesystems/TypeSystem-4.0.0.xml")
    cas = load_cas_from_xmi(UIMA / "ctakesparser-jl/mts_sample_note_97_1152.txt.xmi", typesystem)
    before = [(m.polarity, m.subject, m.historyOf) for m in concept_mentions(cas)]
    ASSERTION.process(cas)
    assert before and [(m.polarity, m.subject, m.historyOf) for m in concept_mentions(cas)] == before


def test_a_long_line_of_cues():
    cas = Cas(TYPESYSTEM, sofa_string="no x history of y if z absent, " * 5000 + "but cough")
    first, last = (add(cas, types.FINDING_MENTION, begin=b, end=b + 1) for b in (3, len(cas.sofa_string) - 1))
    ASSERTION.process(cas)
    assert (first.polarity, last.polarity) == (-1, 1)


def test_a_site_replaces_the_rules(tmp_path):
    path = tmp_path / "site.toml"
    path.write_text("[grammar]\ncoordinators = ['oder']\n[negated]\nbefore = ['kein']\nends = ['aber']")
    cas, mentions = marked("Kein [Fieber|negated] oder [Husten|negated], aber [Schmerz].")
    Assertion(rules=path).process(cas)
    assert [attributes(mention) for mention, _ in mentions] == [expected for _, expected in mentions]


@pytest.mark.parametrize(
    ("parameter", "rules", "complaint"),
    [
        ("rules", "", "is missing"),
        ("rules", "[negatd]", "Did you mean 'negated'"),
        ("rules", "[grammar]\nbullets = []\n[negated]\nbefor = ['no']", "Did you mean 'before'"),
        ("side_rules", "[sides]\nport = ['left']", "Valid choices: bilateral, left, right"),
    ],
)
def test_a_bad_rule_file_is_named(tmp_path, parameter, rules, complaint):
    path = tmp_path / "site.toml"
    path.write_text(rules)
    with pytest.raises(SetupError, match=rf"site\.toml.*{complaint}"):
        Assertion(**{parameter: path})


PIECES = ["no ", "denies", "mother had ", "if ", "left ", "in ", "absent", "Pain ", "[x]", "[anatomy=y]", "[ ]", "[]"]
PIECES += [":", ",", ". ", "?", "-", "(", ")", " ", "\n", "\u0130", "\U0001f60a"]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_span_is_judged_and_the_same_for_crlf(case):
    def judged(text):
        cas, mentions = marked(text)
        markables = [add(cas, types.MARKABLE, begin=mention.begin, end=mention.end) for mention, _ in mentions]
        ASSERTION.process(cas)
        return [(attributes(mention), place(mention)) for mention, _ in mentions], list(map(attributes, markables))

    assert judged(case) == judged(case.replace("\n", "\r\n"))
