import pytest

from clincoref.cas import types
from clincoref.cas.access import select
from support import load_strictly, piped, resolve, xmi


def sections(cas):
    return [(segment.id, segment.preferredText) for segment in select(cas, types.SEGMENT)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No heading here.", [("SIMPLE_SEGMENT", None)]),
        ("Seen today.\nPLAN: rest", [("SIMPLE_SEGMENT", None), ("plan", "PLAN")]),
        ("Family History\r\n\r\nMOTHER: gout", [("family_history", "Family History")]),
        ("pmh: gout. ALLERGIES: none", [("past_medical_history", "pmh"), ("allergies", "ALLERGIES")]),
        ("WOUND CARE: daily", [("other", "WOUND CARE")]),
        ("DIAGNOSIS:\nCOLON, BIOPSY: adenoma\nTumor size: 2 cm", [("diagnosis", "DIAGNOSIS")]),
        ("She agrees with the\nplan.", [("SIMPLE_SEGMENT", None)]),
        ('[start section id="20104"]\nAspirin', [("medications", '[start section id="20104"]')]),
    ],
)
def test_headings(tmp_path, text, expected):
    assert sections(piped(tmp_path, "add sections").process(text)) == expected


def test_paragraphs_end_at_blank_lines(tmp_path):
    cas = piped(tmp_path, "add sections").process("One\ntwo.\r\n \r\nThree.\n\n\n")
    assert [paragraph.get_covered_text() for paragraph in select(cas, types.PARAGRAPH)] == ["One\ntwo.", "Three."]


@pytest.mark.parametrize(
    ("own", "setting", "expected"),
    [
        ("SIMPLE_SEGMENT", "", [("SIMPLE_SEGMENT", None), ("plan", "PLAN")]),
        ("site-7", "", [("site-7", None)]),
        ("site-7", "overwrite=true", [("plan", "PLAN")]),
    ],
)
def test_only_a_real_section_layer_is_reused(tmp_path, own, setting, expected):
    note = xmi("PLAN: rest", f'<textspan:Segment xmi:id="2" sofa="1" begin="0" end="10" id="{own}"/>', "2")
    assert sections(load_strictly(piped(tmp_path, f"add sections {setting}").process_xmi(note)[0])) == expected


def test_sections_stay_inside_the_inputs_lone_segment(tmp_path):
    segment = '<textspan:Segment xmi:id="2" sofa="1" begin="9" end="19" id="SIMPLE_SEGMENT"/>'
    note = xmi("HPI: old\nPLAN: rest\nsigned\nADDENDUM: none", segment, "2")
    cas = load_strictly(piped(tmp_path, "add sections").process_xmi(note)[0])
    assert [(s.id, s.begin, s.end) for s in select(cas, types.SEGMENT)] == [("SIMPLE_SEGMENT", 9, 19), ("plan", 9, 19)]


def test_thyme_tags_are_not_chained():
    text = "".join(f'[start section id="{n}"]\nWell.\n[end section id="{n}"]\n' for n in (20103, 20104))
    assert resolve(text) == []
