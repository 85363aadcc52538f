import datetime
import gzip
import json
from pathlib import Path, PurePosixPath

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

import clincoref
from clincoref.cas import types
from clincoref.engine.tables import Row, Table
from support import chains_in, command, load_strictly, write

TEXT = 'A mass was seen.\r\nIt is "firm", at 37°.'
QUOTED = '"' + TEXT.replace('"', '""') + '"'
ROW = Row("7", TEXT, "p1", "2021-03-04")
CSV = f"id,patient,date,text\r\n7,p1,2021-03-04,{QUOTED}\r\n"
JSON = json.dumps({"id": 7, "patient": "p1", "date": "2021-03-04", "text": TEXT})


def rows(folder, name, content=None, **columns):
    path = write(folder, {name: content} if content is not None else {}) / name
    return [row if isinstance(row, Row) else str(row) for row in Table(path, columns, None, 1000).rows()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", CSV.encode("cp1252")),
        ("a.csv.gz", gzip.compress(CSV.encode("utf-8-sig"))),
        ("a.tsv", f"ID\tPatient\tDate\tText\n7\tp1\t2021-03-04\t{QUOTED}".encode("utf-16")),
        ("a.csv", f"sep=;\nExport of notes\n\nid;patient;date;text;\n;;;\n7;p1;2021-03-04;{QUOTED};\n\n"),
        ("a.jsonl", f"{JSON}\n\n"),
        ("a.ndjson.gz", gzip.compress(JSON.encode())),
    ],
    ids=lambda value: value if len(value) < 15 else "",
)
def test_a_table_is_read_as_it_was_saved(tmp_path, name, content):
    assert rows(tmp_path, name, content) == [ROW]


def test_parquet_with_typed_and_named_columns(tmp_path):
    columns = {"row": [7, 8], "mrn": ["p1", None], "day": [datetime.date(2021, 3, 4), None], "body": [TEXT, ""]}
    parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet")
    assert rows(tmp_path, "a.parquet", id="row", patient="mrn", date="day", text="body") == [ROW, Row("8", "")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,text\n1,Zebulon, again\n2,b", "it has 3 cells, and the header 2"),
        ("a.csv", "id,text\n,Zebulon\n2,b", "it has no id"),
        ("a.jsonl", '["Zebulon"]\n{"id": 2, "text": "b"}', "not a JSON object"),
    ],
)
def test_a_bad_row_fails_alone(tmp_path, name, content, cause):
    assert rows(tmp_path, name, content) == [cause, Row("2", "b")]


def test_another_encoding_far_down_is_refused_and_not_misread(tmp_path):
    content = b"id,text\n" + (b"1," + b"a" * 900 + b"\n") * 1200 + b"2,37\xb0\n"
    with pytest.raises(clincoref.NoteError, match="--encoding"):
        rows(tmp_path, "a.csv", content)[-1].checked_text()


def test_a_row_whose_text_is_now_null_loses_its_old_output(tmp_path):
    for text, failures in (("Fine.", {}), (None, {"a.jsonl, row 1": "its text is null or not a string"})):
        table = write(tmp_path, {"a.jsonl": json.dumps({"id": 1, "text": text})}) / "a.jsonl"
        assert clincoref.run(table, tmp_path / "out", "sections").failures == failures
        assert (tmp_path / "out/1.txt.xmi").exists() == (not failures)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "1,Zebulon\n", "no header names the column 'text'"),
        ("a.csv", "key,text\n1,Zebulon\n", "no column 'id'; --id-column"),
        ("a.csv", "id,text,TEXT\n1,a,b\n", "more than one column 'text'"),
        ("a.jsonl", '{"id": 1, "Zebulon": "a"}', "no column 'text'"),
        ("a.jsonl.gz", "Zebulon", "gzip data is damaged"),
        ("a.parquet", "Zebulon", "not a Parquet file"),
    ],
)
def test_a_table_that_cannot_be_read_is_a_wrong_call(tmp_path, name, content, message):
    with pytest.raises(clincoref.SetupError, match=message) as raised:
        clincoref.run(write(tmp_path, {name: content}) / name, tmp_path / "out")
    assert "Zebulon" not in str(raised.value) and not (tmp_path / "out").exists()


@given(st.sets(st.text("./\\a%2Fé\0~", min_size=1) | st.text("a/", min_size=195, max_size=210), max_size=20))
def test_ids_give_distinct_plain_paths_below_the_output(ids):
    targets = {Row(name, "").target() for name in ids}
    assert len(targets) == len(ids)
    for target in targets:
        assert target.isascii() and target == PurePosixPath(target).as_posix() and len(target) < 255
        assert not Path(target).is_absolute() and not any(part.startswith(".") for part in target.split("/"))


def test_a_folder_of_exports_gives_xmi_with_patient_and_date(tmp_path):
    table = f'row,mrn,day,body\n../x,p1,2021-03-04,{QUOTED}\nb,,,Fine.\nB,,,Again.\nc,,,"Zebulon\n'
    inputs = write(tmp_path / "in", {"part-0.csv": table, "_SUCCESS": ""})
    columns = ["--id-column=row", "--patient-column=mrn", "--date-column=day", "--text-column=body"]
    result = command("run", inputs, tmp_path / "out", *columns)
    assert (result.returncode, result.stdout[:7]) == (1, "2 notes")
    assert "part-0.csv, row 3: its id gives an output that would overwrite that of part-0.csv, row 2" in result.stderr
    assert "part-0.csv, row 4 and all after it: not valid CSV" in result.stderr
    cas = load_strictly((tmp_path / "out/%2E./x.txt.xmi").read_bytes())
    [metadata], [document] = cas.select(types.METADATA), cas.select(types.DOCUMENT_ID)
    found = document.documentID, cas.sofa_string, metadata.patientIdentifier, metadata.sourceData.sourceOriginalDate
    assert found == ("../x", *ROW[1:])
    assert chains_in(cas) == [["A mass", "It"]]
    assert "kept from an earlier run: 2" in command("run", inputs, tmp_path / "out", *columns, "--resume").stdout
