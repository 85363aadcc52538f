"""What the PBJ worker replies, and its command line. No broker is needed."""

import pytest

from clincoref.cas import types
from clincoref.cas.records import read_record
from clincoref.cas.typesystem import typesystem_xml
from clincoref.engine.pipeline import read_pipeline
from clincoref.serving.pbj import Annotate, reply_to
from serving.artemis import free_port
from support import chains_in, command, load_strictly, xmi

SENTENCE = '<textspan:Sentence xmi:id="2" sofa="1" begin="0" end="4"/>'


@pytest.fixture(scope="module")
def annotate():
    return Annotate(read_pipeline("default"), typesystem_xml(), max_characters=60)


def test_the_reply_is_ascii_and_keeps_the_text(annotate):
    text = "Ærø 😀, 5 µg. A mass was seen. It is firm."
    reply, failure = reply_to(xmi(text), annotate)
    cas = load_strictly(reply)
    assert reply.isascii()
    assert (cas.sofa_string, chains_in(cas), failure) == (text, [["A mass", "It"]], "")
    assert read_record(cas, "pbj") == {}


def test_a_failed_note_comes_back_with_its_annotations_and_the_cause(annotate):
    text = "Café. " * 20
    reply, failure = reply_to(xmi(text, SENTENCE, "2"), annotate)
    cas = load_strictly(reply)
    assert reply.isascii()
    assert (cas.sofa_string, [s.get_covered_text() for s in cas.select(types.SENTENCE)]) == (text, ["Café"])
    assert "the limit is 60" in failure
    assert read_record(cas, "pbj") == {"failure": failure}


@pytest.mark.parametrize("body", [b"", b"Jane Doe", b"\xff\x00Jane", b"<note>Jane</note>", xmi("Jane Doe")[:-20]])
def test_what_is_not_xmi_gets_an_empty_note_with_the_cause(annotate, body):
    reply, failure = reply_to(body, annotate)
    cas = load_strictly(reply)
    assert not cas.sofa_string
    assert failure.startswith("not ")
    assert read_record(cas, "pbj") == {"failure": failure}
    assert b"Jane" not in reply


def test_a_missing_broker_is_named_and_the_password_is_not(tmp_path):
    (tmp_path / "quick.piper").write_text("add sections")
    port = free_port()
    run = command("pbj", "-p", tmp_path / "quick.piper", "-rh", "127.0.0.1", "-rpt", port, "-rp", "s3cret", "--wait", 1)
    assert run.returncode == 2
    assert run.stderr == f"clincoref: error: no STOMP broker at 127.0.0.1:{port} within 1 s; --wait sets that\n"
