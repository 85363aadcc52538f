import contextlib
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clincoref
from clincoref.engine.pipeline import read_pipeline
from support import SHARED, STAGES, needs_shared, piped, write, xmi


def steps(folder, files, options=None):
    return read_pipeline(write(folder, files) / "main.piper", options).steps


@pytest.mark.parametrize("name", ["default", "paper"])
def test_shipped_pipelines_run_every_stage(name):
    assert [step.name for step in read_pipeline(name).steps] == STAGES


def test_values_take_their_declared_types(tmp_path):
    line = 'add plugins.Tagger length=3 scale=0.5 words=a,b title="x, y = z" file=main.piper'
    [step] = steps(tmp_path, {"main.piper": line})
    expected = {"length": 3, "scale": 0.5, "words": ("a", "b"), "title": "x, y = z", "file": tmp_path / "main.piper"}
    assert step.values == expected


def test_own_values_beat_options_which_beat_set(tmp_path):
    piper = """
        package plugins
        cli length=n
        set length=2 title=shared
        addLast Tagger title=last
        add Tagger
        addLogged Tagger length=9
        addDescription Tagger 4 2.5
    """
    found = steps(tmp_path, {"main.piper": piper}, {"n": "7"})
    assert [step.values for step in found] == [
        {"length": 7, "title": "shared"},
        {"length": 9, "title": "shared"},
        {"length": 4, "scale": 2.5},
        {"length": 7, "title": "last"},
    ]
    assert steps(tmp_path, {"main.piper": piper}, {"n": ""})[0].values["length"] == 2


def test_includes_are_found_beside_the_file_in_packages_and_among_ours(tmp_path):
    files = {
        "main.piper": "package org.site\nset overwrite=TRUE\nload parts/first\nload third.piper\nload default",
        "parts/first.piper": "load second",
        "parts/second.piper": "add times",
        "org/site/pipeline/third.piper": "add sections",
    }
    found = steps(tmp_path, files)
    assert [step.name for step in found] == ["times", "sections", *STAGES]
    assert found[0].values == {"overwrite": True}


def test_variables_environment_and_threads(tmp_path, monkeypatch):
    monkeypatch.setenv("SITE", "north")
    monkeypatch.setenv("WARD", "")
    piper = "threads 3\nenv WARD=7\nset floor=2\nreadFiles\nadd plugins.Tagger title=$SITE-$WARD-$floor\nwriteXmis"
    loaded = piped(tmp_path, piper)
    assert (loaded.annotators[0].title, loaded.descriptor.workers, os.environ["WARD"]) == ("north-7-2", 3, "7")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_piper_saved_on_windows_reads_the_same(tmp_path, encoding):
    piper = "// Für die Klinik\r\n\r\n# note\r\n! note\r\n\tadd\tsections  \r\nadd parse\r\n".encode(encoding)
    assert [step.name for step in steps(tmp_path, {"main.piper": piper})] == ["sections", "parse"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Add parse", "unknown command 'Add'. Did you mean 'add'.*Valid choices: add, addDescription"),
        ("add prase", "unknown annotator 'prase'. Did you mean 'parse'.*Valid choices: assertion, concepts"),
        ("add times overwite=true", "unknown parameter 'overwite'.*Valid choices: AeViews, overwrite, rules"),
        ("set overwite=true\nadd times", "unknown parameter 'overwite'.*Valid choices: .*overwrite"),
        ("add times overwrite=maybe", "'overwrite' takes true or false, not 'maybe'"),
        ("add markables spans=long", "'spans' takes trimmed or dominated"),
        ("add times overwrite = true", "no spaces around '='"),
        ('add times rules="a', "quotation mark is not closed"),
        ("add", "needs a value"),
        ("add POSTagger", "'POSTagger' is a Java-only cTAKES.*`add parse`"),
        ("add org.apache.ctakes.new.Thing", "Java-only"),
        ("addDescription concurrent.ThreadSafeConstituencyParser", "Java-only"),
        ("load DefaultFastPipeline", "Java-only"),
        ("writeHtml", "Java-only"),
        ("load missing", "unknown piper file 'missing'.*default, paper"),
        ("load test", "loads itself"),
        ("add os.getcwd", "not a subclass"),
        ("add concepts dictionary=gone.db", "parameter 'dictionary': .*gone.db does not exist.*`clincoref dictionary"),
        ("add sections rules=test.piper", "not valid TOML"),
        ("add resolver\nadd markables", "'resolver' reads Markable, which 'markables' writes only later"),
        ("add resolver\nadd salience", "Markable:confidence, which 'salience' writes only later"),
    ],
)
def test_an_error_gives_file_line_and_choices(tmp_path, line, message):
    with pytest.raises(clincoref.SetupError, match=r"test\.piper:2: .*" + message):
        piped(tmp_path, "// first line", line)


def test_a_value_set_too_late_is_named_as_such(tmp_path):
    with pytest.raises(clincoref.SetupError, match=r"test\.piper:2: .*'overwrite'. Put this line before"):
        piped(tmp_path, "add times", "set overwrite=true")


def test_ctakes_folder_parameters_are_left_to_the_command(tmp_path, caplog):
    assert len(piped(tmp_path, "cli InputDirectory=i", "set OutputDirectory=out", "add times").annotators) == 1
    assert "test.piper:2: OutputDirectory is not used" in caplog.text


@pytest.mark.parametrize("name", ["salience", "resolver"])
def test_a_descriptions_first_value_is_the_model_as_in_ctakes(tmp_path, name):
    [step] = read_pipeline(write(tmp_path, {"a.piper": f"addDescription {name} ."}) / "a.piper").steps
    assert list(step.values) == ["model"]


def test_a_stage_says_so_when_the_note_lacks_its_input(tmp_path):
    with pytest.raises(clincoref.NoteError, match="'markables' reads Sentence, which the note lacks"):
        piped(tmp_path, "add markables").process_xmi(xmi("A mass."))


@needs_shared
@pytest.mark.parametrize("path", sorted(SHARED.glob("data/uima/apache-ctakes/piper/*")), ids=lambda path: path.name)
def test_each_of_ctakes_own_pipers_is_read_up_to_its_first_java_component(path):
    with pytest.raises(clincoref.SetupError, match=r"\.piper:\d+: .*Java-only"):
        read_pipeline(path)


PIECES = ["add", "set", "load", "cli", "env", "threads", "package", "reader", "addDescription", "times", "=", '"', "$x"]


@given(st.lists(st.sampled_from([*PIECES, " ", " ", "\n", "rules", ".", "/", "²"]) | st.text(max_size=2), max_size=8))
def test_any_piper_is_read_or_refused_with_a_cause(tmp_path_factory, pieces):
    with contextlib.suppress(clincoref.SetupError):
        assert steps(tmp_path_factory.getbasetemp(), {"main.piper": "".join(pieces)})
