import gc
import json
import weakref

import pytest

import clincoref
from clincoref.cli.main import main
from patient_records import read_csv, record, resolved
from support import SHARED, command, needs_shared, pipeline, xmi

NOTES = {
    "mrn4711/2024-01-05.xmi": "A 2 cm mass was seen in the liver. It is firm. She takes tamoxifen.",
    "mrn4711/2024-03-20.xmi": 'She will continue tamoxifen, her "pill".',
    "mrn4712/visit.xmi": "Date: 01/02/2024\nHe has gout.",
    "empty.xmi": "",
}


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    return record(tmp_path_factory.mktemp("notes"), NOTES)


def test_the_tables_hold_the_rows_of_the_python_api(notes, tmp_path):
    result = command("patients", notes, tmp_path, "--format", "csv", "--format", "jsonl")
    assert result.returncode == 0
    patients = list(clincoref.follow_patients(notes))
    for table in ("mentions", "entities"):
        rows = [row._asdict() for patient in patients for row in getattr(patient, table)]
        assert [json.loads(line) for line in (tmp_path / f"{table}.jsonl").read_text().splitlines()] == rows
        spelled = [{name: "" if cell is None else str(cell) for name, cell in row.items()} for row in rows]
        assert read_csv(tmp_path / f"{table}.csv") == spelled
    assert list(read_csv(tmp_path / "mentions.csv")[0])[:6] == ["patient", "note", "begin", "end", "entity", "text"]
    assert not any(secret in result.stdout + result.stderr for secret in ("mrn47", "2024", "tamoxifen"))


def test_parquet(notes, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    assert main(["patients", str(notes), str(tmp_path), "--format", "parquet"]) == 0
    rows = [row._asdict() for patient in clincoref.follow_patients(notes) for row in patient.mentions]
    assert parquet.read_table(tmp_path / "mentions.parquet").to_pylist() == rows


@pytest.mark.parametrize(("options", "day"), [([], ""), (["--date-order", "dmy"], "2024-02-01")])
def test_an_ambiguous_date_is_settled_or_reported(notes, tmp_path, capsys, options, day):
    main(["patients", str(notes), str(tmp_path), *options])
    assert {row["date"] for row in read_csv(tmp_path / "mentions.csv") if row["patient"] == "mrn4712"} == {day}
    assert ("--date-order" in capsys.readouterr().err) == (not day)


@pytest.mark.parametrize("start", ["=1+1", "+1", "-1", "@SUM(A1)"])
def test_no_cell_is_a_formula(tmp_path, start):
    record(tmp_path / "in", {f"{start}.xmi": resolved("A mass was seen.", patient=start)})
    main(["patients", str(tmp_path / "in"), str(tmp_path / "out")])
    [row] = read_csv(tmp_path / "out/mentions.csv")
    assert (row["patient"], row["note"], row["entity"]) == (f"'{start}", f"'{start}.xmi", f"'{start}#1")


def test_bad_notes_fail_alone(tmp_path, capsys):
    record(tmp_path / "in", {"p/a.xmi": "He has gout.", "p/b.xmi": b"<a>secret", "p/c.xmi": xmi("A secret mass.")})
    assert main(["patients", str(tmp_path / "in"), str(tmp_path / "out")]) == 1
    errors = capsys.readouterr().err
    assert "p/b.xmi: not well-formed" in errors
    assert "p/c.xmi: it is not resolved" in errors
    assert "secret" not in errors
    assert {row["note"] for row in read_csv(tmp_path / "out/mentions.csv")} == {"p/a.xmi"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing", "out"], "does not exist"),
        (["text", "out"], "clincoref run"),
        (["in", "text/a.txt"], "cannot write"),
        (["in", "out", "--threshold", "7"], "from 0 to 1"),
        (["in", "out", "--model", "text"], "not a model"),
    ],
)
def test_a_wrong_call(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(record(tmp_path, {"in/p/a.xmi": "He has gout.", "text/a.txt": b"He has gout."}))
    assert main(["patients", *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_a_patient_is_let_go_when_the_next_is_read(notes):
    patients = clincoref.follow_patients(notes)
    note = weakref.ref(next(patients).notes[0])
    next(patients)
    gc.collect()
    assert note() is None


@needs_shared
def test_what_ctakes_wrote_and_we_resolved(tmp_path):
    path = next(p for p in sorted((SHARED / "data/uima").rglob("*.xmi")) if b":DocumentIdPrefix" in p.read_bytes())
    [patient] = clincoref.follow_patients(record(tmp_path, {"p/a.xmi": pipeline().process_xmi(path.read_bytes())[0]}))
    assert patient.name == "p"
    assert any(entity.concept.startswith("C") and entity.concept_name for entity in patient.entities)
