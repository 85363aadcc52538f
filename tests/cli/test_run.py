import gzip
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import clincoref
from support import EXAMPLES, REPOSITORY, chains_in, command, load_strictly, write, xmi

TEXT = "A mass was seen. It is firm."
WITH_PLUGINS = {"env": os.environ | {"PYTHONPATH": str(REPOSITORY / "tests")}}


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_folder_tree_of_text_and_xmi(tmp_path):
    notes = {
        "a/b.txt": TEXT,
        "a/b.xmi": xmi(TEXT),
        "c.xml": xmi(TEXT),
        "LOUD.TXT": TEXT.encode("utf-16"),
        "marked.txt": TEXT.encode("utf-8-sig"),
        "bare": TEXT,
        "packed.txt.gz": gzip.compress(TEXT.encode()),
        "packed.xmi.GZ": gzip.compress(xmi(TEXT)),
        "windows.txt": (TEXT + "\r\nIt\u2019s 37°.").encode("cp1252"),
    }
    others = {"other.xml": "<settings/>", "scan.pdf": "%PDF", "list.csv": "a,b", ".DS_Store": "", ".git/HEAD": "ref"}
    inputs = write(tmp_path / "in", notes | others)
    before = files_in(inputs)
    result = command("run", inputs, tmp_path / "out")
    assert result.returncode == 0
    assert re.match(
        r"9 notes, 9 chains, 0 failures\nskipped: 5 files.*tokens/s\nreading .*writing", result.stdout, re.S
    )
    assert "dictionary: clincoref built-in" in result.stderr
    assert files_in(inputs) == before
    outputs = files_in(tmp_path / "out")
    typesystem = clincoref.load_typesystem(tmp_path / "out/TypeSystem.xml")
    names = ["a/b.txt.xmi", "a/b.xmi", "c.xml.xmi", "LOUD.TXT.xmi", "marked.txt.xmi", "windows.txt.xmi"]
    names += ["bare.xmi", "packed.txt.xmi", "packed.xmi"]
    assert {name for name in outputs if name.endswith(".xmi")} == set(names)
    for name in names:
        assert chains_in(load_strictly(outputs[name], typesystem))[0][:2] == ["A mass", "It"]
    assert load_strictly(outputs["windows.txt.xmi"]).sofa_string.endswith("\r\nIt\u2019s 37°.")


def test_empty_notes_give_valid_output(tmp_path):
    notes = {"a.txt": "", "b.txt": "\n\n", "c.txt": "No complaints."}
    assert command("run", write(tmp_path / "in", notes), tmp_path / "out").returncode == 0
    for name, text in notes.items():
        cas = load_strictly((tmp_path / f"out/{name}.xmi").read_bytes())
        assert (cas.sofa_string, chains_in(cas)) == (text, [])


def test_a_note_whose_text_is_in_another_view_is_counted(tmp_path):
    notes = {"a.xmi": xmi(TEXT).replace(b"_InitialView", b"Body"), "b.xmi": xmi("")}
    finished = command("run", write(tmp_path / "in", notes), tmp_path / "out", "--pipeline", "times")
    assert "passed through: 1 note with no text in the view; `set AeViews=NAME`" in finished.stdout


def test_bad_notes_fail_alone_with_their_cause_and_without_their_text(tmp_path):
    notes = {
        "1.txt": TEXT,
        "2-raises.txt": "raise Zebulon",
        "3-crashes.txt": "crash Zebulon",
        "4-hangs.txt": "hang Zebulon",
        "5-cut.xmi": xmi("Zebulon")[:-30],
        "6-large.xmi": xmi("Zebulon " * 1_400_000),
        "7-binary.txt": bytes(range(256)) * 8,
        "8.txt": TEXT,
        "8.txt.xmi": xmi(TEXT),
        "9-bomb.txt.gz": gzip.compress(b" " * 10**6) * 5000,
        "9-cut.txt.gz": gzip.compress(TEXT.encode())[:-9],
        "9-large.txt": "Zebulon " * 1_400_000,
    }
    piper = write(tmp_path, {"p.piper": "add plugins.Fragile\nadd sections"}) / "p.piper"
    arguments = write(tmp_path / "in", notes), tmp_path / "out", "--pipeline", piper, "--time-limit", 2
    result = command("run", *arguments, **WITH_PLUGINS)
    assert result.returncode == 1
    assert result.stdout.startswith("2 notes, 0 chains, 10 failures")
    for cause in (
        r"2-raises.txt: ValueError in process \(plugins.py, line \d+\)",
        "3-crashes.txt: the worker process died with exit code 9",
        "4-hangs.txt: not done within the limit of 2 s",
        "5-cut.xmi: not well-formed XML",
        "6-large.xmi: the text has 11,200,000 characters.*--max-characters 11200000 admits it",
        "7-binary.txt: not text",
        "8.txt.xmi: its output 8.txt.xmi would overwrite that of 8.txt",
        "9-bomb.txt.gz: the file unpacks to over 8,000,004 bytes; --max-characters",
        "9-cut.txt.gz: the gzip data is damaged",
        "9-large.txt: .*--max-characters 11200000 admits it",
    ):
        assert re.search(cause, result.stderr)
    listed = json.loads((tmp_path / "out/failures.json").read_text())
    assert [f"failed: {entry['input']}: {entry['cause']}" for entry in listed] == result.stderr.splitlines()
    assert "Zebulon" not in result.stdout + result.stderr
    assert sorted(path.name for path in (tmp_path / "out").glob("*.xmi")) == ["1.txt.xmi", "8.txt.xmi"]


def test_one_warning_names_what_is_undeclared_and_the_sites_type_system_ends_it(tmp_path):
    note = xmi(TEXT, '<example:TumorSize xmi:id="2" sofa="1" begin="2" end="6"/>', "2")
    inputs = write(tmp_path / "in", {"a.xmi": note, "b.xmi": note})
    stderr = command("run", inputs, tmp_path / "out").stderr
    assert stderr.count("org.example.TumorSize") == 1 and "--typesystem" in stderr

    declaration = (
        '<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier"><types><typeDescription><name>'
        "org.example.TumorSize</name><supertypeName>uima.tcas.Annotation</supertypeName></typeDescription></types>"
        "</typeSystemDescription>"
    )
    write(inputs, {"typesystem.xml": declaration})
    assert "warning" not in command("run", inputs, tmp_path / "out").stderr
    merged = clincoref.load_typesystem(tmp_path / "out/TypeSystem.xml")
    assert load_strictly((tmp_path / "out/a.xmi").read_bytes(), merged).select("org.example.TumorSize")


def test_four_workers_write_the_same_bytes_as_one(tmp_path):
    texts = [path.read_text() for path in sorted(EXAMPLES.glob("*.txt"))]
    inputs = write(tmp_path / "in", {f"{n}.txt": texts[n % 2][3 * n :] for n in range(40)})
    for workers in (1, 4):
        assert command("run", inputs, tmp_path / str(workers), "--workers", workers).stdout.startswith("40 notes")
    assert files_in(tmp_path / "1") == files_in(tmp_path / "4")


def test_resume_redoes_only_what_changed(tmp_path):
    inputs = write(tmp_path / "in", {f"{name}.txt": TEXT for name in "abcd"})
    piper = write(tmp_path, {"p.piper": "add sections"}) / "p.piper"

    def resume():
        summary = clincoref.run(inputs, tmp_path / "out", piper, resume=True)
        return summary.notes, summary.resumed

    assert resume() == (4, 0)
    write(inputs, {"a.txt": "Changed."})
    write(tmp_path / "out", {"b.txt.xmi": "damaged"})
    assert resume() == (2, 2)
    piper.write_text("add sections overwrite=true")
    assert resume() == (4, 0)


def test_a_note_that_now_fails_loses_its_old_output_and_a_mended_one_its_failure(tmp_path):
    piper = write(tmp_path, {"p.piper": "add sections"}) / "p.piper"
    for note, present in ((xmi(TEXT), {"a.xmi"}), (b"<cut", {"failures.json"}), (xmi(TEXT), {"a.xmi"})):
        clincoref.run(write(tmp_path / "in", {"a.xmi": note}), tmp_path / "out", piper, resume=True)
        assert files_in(tmp_path / "out").keys() & {"a.xmi", "failures.json"} == present


@pytest.mark.parametrize(("sign", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_broken_run_resumes_to_the_bytes_of_an_unbroken_one(tmp_path, sign, status):
    piper = write(tmp_path, {"p.piper": "add plugins.Fragile\nadd sections"}) / "p.piper"
    inputs = write(tmp_path / "in", {"a.txt": TEXT, "b.txt": TEXT, "c.txt": "hang"})
    line = [sys.executable, "-m", "clincoref", "run", inputs, tmp_path / "out", "--pipeline", piper, "--resume"]
    journal = tmp_path / "out/.clincoref-journal"
    # A shell that runs the tests in the background leaves them deaf to Ctrl-C.
    as_in_a_terminal = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(line, stderr=subprocess.PIPE, **as_in_a_terminal, **WITH_PLUGINS) as run:
        while run.poll() is None and not (journal.exists() and "b.txt" in journal.read_text()):
            time.sleep(0.02)
        os.killpg(run.pid, sign)
        assert (run.wait(30), b"Traceback" in run.stderr.read()) == (status, False)
    write(inputs, {"c.txt": TEXT})
    write(tmp_path / "out", {".clincoref-partial/.clincoref-1.partial": "<?xml"})
    assert "kept from an earlier run: 2" in command(*line[3:], **WITH_PLUGINS).stdout
    clincoref.run(inputs, tmp_path / "unbroken", piper)
    assert files_in(tmp_path / "out") == files_in(tmp_path / "unbroken")


def test_links_cannot_lead_output_onto_input(tmp_path):
    piper = write(tmp_path, {"p.piper": "add sections", "in/a/b.xmi": xmi(TEXT), "out/c.xmi": xmi(TEXT)}) / "p.piper"
    (tmp_path / "in/c.xmi").symlink_to(tmp_path / "out/c.xmi")
    assert "link into the output" in clincoref.run(tmp_path / "in", tmp_path / "out", piper).failures["c.xmi"]
    assert (tmp_path / "out/c.xmi").read_bytes() == xmi(TEXT)
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked/a").symlink_to(tmp_path / "in/a")
    with pytest.raises(clincoref.SetupError, match="are one folder"):
        clincoref.run(tmp_path / "in", tmp_path / "linked", piper)


def test_any_other_encoding_is_named(tmp_path):
    piper = write(tmp_path, {"p.piper": "add sections", "in/a.txt": "37° and 5 µg".encode("cp437")}) / "p.piper"
    assert command("run", tmp_path / "in", tmp_path / "out", "-p", piper, "--encoding", "cp437").returncode == 0
    assert load_strictly((tmp_path / "out/a.txt.xmi").read_bytes()).sofa_string == "37° and 5 µg"


def test_the_summary_says_what_was_replaced(tmp_path):
    clincoref.run(write(tmp_path / "in", {"a.txt": "A polyp was found.\fIt was\x1b removed."}), tmp_path / "once")
    assert "replaced by spaces: 2 characters" in command("run", tmp_path / "in/a.txt", tmp_path / "one").stdout
    stdout = command("run", tmp_path / "once", tmp_path / "twice").stdout
    assert re.search(r"replaced in the input: .*1 CollectionTextRelation, .* Markable", stdout)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing out", "the input missing does not exist"),
        ("in in", "input files are never changed"),
        ("in/a.txt in", "input files are never changed"),
        ("in .", "would land in the input folder"),
        ("in in/a.txt", "is a file"),
        ("empty out", "holds no notes"),
        ("in out --pipeline defualt", "Did you mean 'default'"),
        ("in out --pipeline late.piper", "late.piper:1: 'resolver' reads Sentence"),
        ("in out --pipeline dictionary.piper", "parameter 'dictionary': gone.db does not exist"),
        ("in out --pipeline model.piper", "empty is not a model"),
        ("in out --typesystem gone.xml", "gone.xml: No such file"),
        ("in out --encoding klingon", "unknown encoding 'klingon'"),
        ("in out --workers 0", "not a whole number above 0"),
    ],
)
def test_a_wrong_call_exits_2_before_anything_is_written(tmp_path, arguments, message):
    files = {
        "in/a.txt": TEXT,
        "in/in/a.txt": TEXT,
        "empty/a.pdf": "",
        "late.piper": "add resolver",
        "dictionary.piper": "set dictionary=gone.db\nload default",
        "model.piper": "set model=empty\nload default",
    }
    before = files_in(write(tmp_path, files))
    result = command("run", *arguments.split(), cwd=tmp_path)
    assert (result.returncode, files_in(tmp_path)) == (2, before)
    assert re.search(message, result.stderr)


def test_an_output_folder_inside_the_input_is_not_read_again(tmp_path):
    piper = write(tmp_path, {"a.txt": TEXT, "p.piper": "add sections"}) / "p.piper"
    assert [clincoref.run(tmp_path, tmp_path / "out", piper).notes for _ in range(2)] == [1, 1]


def test_an_annotator_from_another_package_is_found_by_its_entry_point(tmp_path):
    installed = {
        "site_tools-1.dist-info/METADATA": "Name: site-tools\nVersion: 1",
        "site_tools-1.dist-info/entry_points.txt": "[clincoref.annotators]\ntagger = plugins:Tagger",
    }
    paths = os.pathsep.join(map(str, [write(tmp_path, installed), REPOSITORY / "tests"]))
    listing = command("annotators", env=os.environ | {"PYTHONPATH": paths}).stdout
    assert "## tagger" in listing and "parameter `length` (integer; `1`): how many characters" in listing


def test_the_reference_page_is_what_the_annotators_declare():
    assert command("annotators").stdout in Path(REPOSITORY, "docs/annotators.md").read_text()
