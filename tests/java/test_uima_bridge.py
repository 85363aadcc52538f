"""The bridge and the generated descriptors in Java UIMA 2.10 and 3."""

import os
import signal
import subprocess
import time

import cassis
import pytest

import clincoref
from clincoref.cas import types
from java.real_java import PIPELINES, VIEW, JavaError
from serving.running_service import TOKEN, TROUBLE, Service

pytestmark = pytest.mark.java
# For what UIMA has no part in: processes and connections.
one_uima = pytest.mark.parametrize("uima", ["uima3"], indirect=True)

NOTE = "A mass was seen. It is firm."
SECTIONS = PIPELINES / "annotators/sections.xml"
CTAKES_NOTE = "ctakesparser-jl/mts_sample_note_97_1152.txt.xmi"


def running():
    """Each live process' parent."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    return {int(pid): int(parent) for pid, parent, state in map(str.split, listing.splitlines()) if state[0] != "Z"}


def descendants(pid):
    children = [child for child, parent in running().items() if parent == pid]
    return children + [descendant for child in children for descendant in descendants(child)]


def survivors(pids):
    for _ in range(600):
        if not (alive := running().keys() & pids):
            break
        time.sleep(0.1)
    return alive


def test_every_descriptor_is_valid(uima):
    assert {uima("validate", path) for path in PIPELINES.rglob("*.xml")} == {""}


def test_odd_characters_keep_their_place_and_stay_in_the_text(uima):
    uima("engine", PIPELINES / "default.xml")
    for start in ("", "😊\r\n\r\n", "\f\x00\x1b\ufffe\n\n", "\ud83d\n\n", "<&>\"'\t\n\n"):
        assert uima.resolve(start + NOTE) == ["A mass | It"]
        assert uima("document") == start + NOTE
    assert uima.resolve("") == []


def test_a_second_run_keeps_tokens_and_really_replaces_chains(uima, tmp_path):
    uima("engine", PIPELINES / "default.xml")
    uima.resolve(NOTE)
    uima("save", tmp_path / "first.xmi")
    kinds = (types.TOKEN, types.MARKABLE, types.CHAIN, types.LINK)
    for kind in kinds:
        uima("remember", VIEW, kind)
    uima("process")
    assert uima.chains() == ["A mass | It"]
    assert [int(uima("remembered", VIEW, kind)) for kind in kinds] == [len(uima.show(types.TOKEN)), 0, 0, 0]
    uima("save", tmp_path / "second.xmi")
    first, second = ((tmp_path / name).read_text().count("xmi:id") for name in ("first.xmi", "second.xmi"))
    assert first == second


def test_one_stage_changes_existing_annotations_in_place(uima, tmp_path):
    upstream = tmp_path / "upstream.piper"
    upstream.write_text("add sections\nadd parse\nadd markables\n")
    (tmp_path / "note.xmi").write_bytes(clincoref.load(upstream).process_text(NOTE)[0])
    uima("engine", PIPELINES / "annotators/salience.xml")
    uima("load", tmp_path / "note.xmi")
    uima("remember", VIEW, types.MARKABLE)
    uima("process")
    assert uima("remembered", VIEW, types.MARKABLE) == "2"
    assert [0 < float(salience) <= 1 for salience in uima.show(types.MARKABLE, "confidence")] == [True, True]


def test_an_aggregate_runs_stage_by_stage_with_its_overrides(uima):
    with pytest.raises(JavaError, match=r"missing\.toml does not exist"):
        uima("engine", PIPELINES / "default-aggregate.xml", "sections.rules", "missing.toml")
    uima("engine", PIPELINES / "default-aggregate.xml", "resolver.threshold", 0.3)
    assert uima.resolve(NOTE) == ["A mass | It"]


def test_the_mapped_view_is_the_one_annotated(uima, tmp_path):
    (tmp_path / "mapped.xml").write_text(f"""
        <analysisEngineDescription xmlns="http://uima.apache.org/resourceSpecifier">
          <frameworkImplementation>org.apache.uima.java</frameworkImplementation><primitive>false</primitive>
          <delegateAnalysisEngineSpecifiers>
            <delegateAnalysisEngine key="sections"><import location="{SECTIONS.as_uri()}"/></delegateAnalysisEngine>
          </delegateAnalysisEngineSpecifiers>
          <analysisEngineMetaData>
            <name>mapped</name><flowConstraints><fixedFlow><node>sections</node></fixedFlow></flowConstraints>
            <capabilities>
              <capability><inputSofas><sofaName>Plain text</sofaName></inputSofas></capability>
            </capabilities>
          </analysisEngineMetaData>
          <sofaMappings><sofaMapping>
            <componentKey>sections</componentKey><aggregateSofaName>Plain text</aggregateSofaName>
          </sofaMapping></sofaMappings>
        </analysisEngineDescription>""")
    uima("engine", tmp_path / "mapped.xml")
    uima("text", "<b>Markup.</b>")
    uima("view", "Plain text", NOTE)
    uima("process")
    assert (uima.show(types.PARAGRAPH), uima.show(types.PARAGRAPH, view="Plain text")) == ([], [NOTE])


@pytest.mark.parametrize("version", ["4.0.0", "6.0.0-with-modules-flat"])
def test_real_ctakes_output_gets_the_chains_that_python_finds(uima, shared_uima, tmp_path, version):
    typesystem = shared_uima / f"apache-ctakes/typesystems/TypeSystem-{version}.xml"
    pipeline = clincoref.load(typesystem=typesystem)
    uima("types", typesystem)
    uima("engine", PIPELINES / "default.xml")
    uima("load", shared_uima / CTAKES_NOTE)
    uima("process")
    xmi = pipeline.process_xmi((shared_uima / CTAKES_NOTE).read_bytes())[0]
    expected = sorted(map(str, clincoref.chains(cassis.load_cas_from_xmi(xmi.decode(), pipeline.typesystem))))
    assert uima.chains() == expected != []


def test_a_cas_without_ctakes_types_is_refused(uima, tmp_path):
    (tmp_path / "types.xml").write_text('<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier"/>')
    uima("types", tmp_path / "types.xml")
    uima("engine", SECTIONS)
    uima("text", NOTE)
    with pytest.raises(JavaError, match="type system lacks"):
        uima("process")


@one_uima
@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("Command", "no-such-program", "parameter Command"), ("rules", "missing.toml", "missing.toml does not exist")],
)
def test_a_wrong_setting_fails_before_the_first_note(uima, name, value, message):
    with pytest.raises(JavaError, match=message):
        uima("engine", SECTIONS, name, value)


@one_uima
def test_trouble_in_python_costs_one_note(uima):
    uima("engine", SECTIONS, "Pipeline", TROUBLE, "TimeLimit", 3)
    for order, message in {"raise": "ValueError", "die": "worker process died", "hang": "limit of 3 s"}.items():
        with pytest.raises(JavaError, match=message) as raised:
            uima.resolve(f"{order} Zorvalimab")
        assert "Zorvalimab" not in str(raised.value)
    uima.resolve(NOTE)
    assert uima.show(types.PARAGRAPH) == [NOTE]


@one_uima
def test_a_frozen_or_killed_python_side_is_replaced(uima):
    uima("engine", SECTIONS, "TimeLimit", 2)
    frozen = descendants(uima.pid)
    os.kill(frozen[0], signal.SIGSTOP)
    with pytest.raises(JavaError, match="no answer within"):
        uima.resolve("word " * 2_000_000)  # more than a socket's buffers hold
    assert not survivors(frozen)
    uima.resolve(NOTE)
    killed = descendants(uima.pid)
    os.kill(killed[0], signal.SIGKILL)
    assert not survivors(killed)
    uima.resolve(NOTE)
    assert uima.show(types.PARAGRAPH) == [NOTE]


@one_uima
@pytest.mark.parametrize("end", [lambda uima: uima("destroy"), lambda uima: uima.kill()], ids=["destroy", "kill"])
def test_python_ends_with_its_owner(uima, end):
    uima("engine", SECTIONS)
    started = descendants(uima.pid)
    end(uima)
    assert started and not survivors(started)


@one_uima
def test_a_running_service_is_called_with_its_token(uima, tmp_path):
    (tmp_path / "token").write_text(TOKEN + "\n")
    with Service("--pipeline=sections", token=TOKEN) as service:
        uima("engine", PIPELINES / "service.xml", "Url", service.url)
        with pytest.raises(JavaError, match=r"401.*token is missing"):
            uima.resolve(NOTE)
        uima("engine", PIPELINES / "service.xml", "Url", service.url, "TokenFile", tmp_path / "token")
        uima.resolve(NOTE)
        assert uima.show(types.PARAGRAPH) == [NOTE]
    with pytest.raises(JavaError, match="cannot be reached"):
        uima.resolve(NOTE)
