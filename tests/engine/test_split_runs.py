"""Stages talk only through the CAS."""

import pytest

import clincoref
from clincoref.cas import types
from clincoref.engine.descriptor import Descriptor
from support import EXAMPLES, STAGES, chains_in, content_of, load_strictly, piped, pipeline, xmi

NOTE = "😊 " + "\r\n\r\n".join(path.read_text() for path in sorted(EXAMPLES.glob("*.txt")))


@pytest.mark.parametrize("name", ["default", "paper"])
@pytest.mark.parametrize("cut", range(1, len(STAGES)), ids=STAGES[1:])
def test_a_run_split_before_any_stage_equals_the_whole_run(name, cut):
    steps = pipeline(name).descriptor.steps
    half = clincoref.Pipeline(Descriptor(steps[:cut])).process_text(NOTE)[0]
    split = clincoref.Pipeline(Descriptor(steps[cut:])).process_xmi(half)[0]
    assert content_of(load_strictly(split)) == content_of(load_strictly(pipeline(name).process_text(NOTE)[0]))


@pytest.mark.parametrize("name", ["default", "paper"])
@pytest.mark.parametrize("text", [NOTE, "", "No heading. He has a cough. It is dry."], ids=["long", "empty", "short"])
def test_a_run_over_our_own_output_doubles_nothing(name, text):
    once = pipeline(name).process_text(text)[0]
    twice = pipeline(name).process_xmi(once)[0]
    assert content_of(load_strictly(twice)) == content_of(load_strictly(once))
    assert twice.count(b"xmi:id") == once.count(b"xmi:id")


@pytest.mark.parametrize("stage", STAGES)
def test_nor_does_any_single_stage(tmp_path, stage):
    once = pipeline().process_text(NOTE)[0]
    twice = piped(tmp_path, f"add {stage}").process_xmi(once)[0]
    before, after = (len(load_strictly(data).select_all_fs()) for data in (once, twice))
    assert after <= before


def test_nor_does_a_run_that_overwrites_every_layer(tmp_path):
    once = pipeline("default").process_text(NOTE)[0]
    twice = piped(tmp_path, "set overwrite=true", "load default").process_xmi(once)[0]
    assert content_of(load_strictly(twice)) == content_of(load_strictly(once))
    assert twice.count(b"xmi:id") == once.count(b"xmi:id")


def test_a_notes_bytes_do_not_depend_on_the_notes_before_it():
    first = clincoref.load().process_text(NOTE)[0]
    pipeline().process_text("Zorvalimab was started for the rash. It helped.")
    assert pipeline().process_text(NOTE)[0] == first


def test_gold_markables_are_used_when_that_stage_is_left_out(tmp_path):
    spans = [(2, 6), (2, 6), (17, 19), (17, 19)]
    gold = "".join(
        f'<textsem:Markable xmi:id="{n}" sofa="1" begin="{b}" end="{e}"/>' for n, (b, e) in enumerate(spans, 2)
    )
    stages = piped(tmp_path, *(f"add {stage}" for stage in STAGES if stage != "markables"))
    cas = load_strictly(stages.process_xmi(xmi("A mass was seen. It is firm.", gold, "2 3 4 5"))[0])
    assert chains_in(cas) == [["mass", "It"]]
    assert sorted(markable.xmiID for markable in cas.select(types.MARKABLE)) == [2, 3, 4, 5]
