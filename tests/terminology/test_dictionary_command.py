import argparse
from pathlib import Path

import pytest

from clincoref.cli import dictionary as command
from clincoref.errors import SetupError
from clincoref.terminology.dictionary import Dictionary
from clincoref.terminology.words import key_of

SAMPLES = Path(__file__).resolve().parents[3] / "shared/data/terminology"

# Every identifier and name here is made up.
MRCONSO = """\
C9000001|ENG|P|L1|PF|S1|Y|A1||||ONE|PT|11|Zorb pox (disorder)|0|N||
C9000001|ENG|S|L1|PF|S1|Y|A2||||TWO|SY|21|Zörb fever|0|N||
C9000001|ENG|S|L1|PF|S1|Y|A3||||ONE|SY|11|Old zorb|0|O||
C9000001|FRE|P|L1|PF|S1|Y|A4||||ONE|PT|11|Variole de zorb|0|N||
C9000002|ENG|P|L1|PF|S1|Y|A5||||ONE|PT|12|Quib kind|0|N||
C9000003|ENG|P|L1|PF|S1|Y|A6||||ONE|PT|13|Quibosis|0|N||
C9000004|ENG|P|L1|PF|S1|Y|A7||||ONE|PT|14|Blorazole|0|N||
"""
MRSTY = """\
C9000001|T047|B1|Disease or Syndrome|AT1||
C9000002|T170|B1|Intellectual Product|AT2||
C9000003|T047|B1|Disease or Syndrome|AT3||
C9000004|T109|B1|Organic Chemical|AT4||
C9000004|T121|B1|Pharmacologic Substance|AT5||
"""
MRREL = """\
C9000001|A1|AUI|PAR|C9000002|A5|AUI|inverse_isa|R1||ONE|ONE|||N||
C9000003|A6|AUI|CHD|C9000002|A5|AUI||R2||ONE|ONE|||N||
C9000003|A6|AUI|PAR|C9000001|A1|AUI||R3||TWO|TWO|||N||
C9000001|A1|AUI|PAR|C9000004|A7|AUI|has_part|R4||ONE|ONE|||N||
"""
SCRIPT = r"""CREATE MEMORY TABLE PUBLIC.CUI_TERMS(CUI BIGINT,RINDEX INTEGER,TCOUNT INTEGER,TEXT VARCHAR(255))
INSERT INTO BLOCKS VALUES(0,2147483647,0)
INSERT INTO CUI_TERMS VALUES(9000001,0,3,'z\u00f6rb ''s pox','z\u00f6rb')
INSERT INTO CUI_TERMS VALUES(9000001,0,5,'z - pox , acute','z')
INSERT INTO TUI VALUES(9000001,47)
INSERT INTO PREFTERM VALUES(9000001,'Zorb''s pox (acute)')
INSERT INTO SNOMEDCT_US VALUES(9000001,123)
"""
OBO = """\
format-version: 1.2
! a comment

[Term]
id: Z:1
name: quibosis

[Term]
id: Z:2
name: zorb pox
synonym: "the \\"zorbs\\"" EXACT layperson []
synonym: "spots" RELATED []
xref: UMLS:C9000001 {source="Z"}
is_a: Z:1 {source="Z"} ! quibosis

[Term]
id: Z:3
name: old zorb
is_a: Z:1
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


@pytest.fixture(autouse=True)
def sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("2099AA/META").mkdir(parents=True)
    tables = {"MRCONSO": MRCONSO, "MRSTY": MRSTY, "MRREL": MRREL}
    files = {f"2099AA/META/{name}.RRF": text for name, text in tables.items()} | {"d.script": SCRIPT, "z.obo": OBO}
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")


def run(*arguments):
    command.add_arguments(parser := argparse.ArgumentParser())
    assert command.main(parser.parse_args(map(str, arguments))) == 0


def build(*arguments):
    run("out", *arguments)
    return Dictionary(Path("out"))


def terms(dictionary):
    return {text: concept.id for text, concept in dictionary.terms()}


def test_umls_gives_english_terms_types_codes_and_ancestry():
    umls = build("--umls", "2099AA")
    expected = {"zorb pox": "C9000001", "zörb fever": "C9000001", "quibosis": "C9000003", "blorazole": "C9000004"}
    assert (terms(umls), umls.release) == (expected, "2099AA")
    (drug,) = umls.entry("blorazole").concepts
    assert (drug.group, set(drug.tuis), drug.scheme, drug.code) == ("drug", {"T109", "T121"}, "ONE", "14")
    assert umls.ancestors("C9000001") == {"C9000002", "C9000003"}


def test_umls_filters():
    assert set(terms(build("--umls", "2099AA", "--types", "T121"))) == {"blorazole"}
    one = build("--umls", "2099AA/META", "--vocabularies", "one", "--release", "mine")
    assert set(terms(one)) == {"zorb pox", "quibosis", "blorazole"}
    assert (one.ancestors("C9000003"), one.release) == (frozenset(), "mine")


def test_hsqldb():
    script = build("--hsqldb", "d.script")
    assert terms(script) == {"zörb's pox": "C9000001", "z-pox , acute": "C9000001"}
    (concept,) = script.entry(key_of("Z-pox, acute")).concepts
    assert (concept.name, concept.tuis, concept.code) == ("Zorb's pox (acute)", ("T047",), "123")


def test_obo():
    obo = build("--obo", "z.obo", "--branch", "Z:1=T047", "--branch", "Z:2=T191")
    assert terms(obo) == {"quibosis": "Z:1", "zorb pox": "C9000001", 'the "zorbs"': "C9000001"}
    assert (obo.entry("zorb pox").concepts[0].tuis, obo.ancestors("C9000001")) == (("T191",), {"Z:1"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_bsv_in_mixed_layouts_and_any_usual_encoding(encoding):
    text = "CUI|TUI|text\r\n// a comment\r\n5|47|zörb pox|Zorb\r\n\r\n C005 | T12 \r\nc5||the zorbs|\r\n"
    Path("s.bsv").write_bytes(text.encode(encoding))
    site = build("--bsv", "s.bsv")
    assert terms(site) == dict.fromkeys(["zörb pox", "t12", "the zorbs"], "C0000005")
    assert site.entry("t12").concepts[0].name == "Zorb"


def test_types_may_come_from_a_second_bsv_or_a_default(capsys):
    Path("terms.bsv").write_text("1|zorb\n2|quib\n")
    Path("types.bsv").write_text("1|T047\n")
    both = ("--bsv", "terms.bsv", "--bsv", "types.bsv")
    assert terms(build(*both)) == {"zorb": "C0000001"}
    assert "not looked up: 1" in capsys.readouterr().err
    groups = {text: concept.group for text, concept in build(*both, "--default-type", "T121").terms()}
    assert groups == {"zorb": "disorder", "quib": "drug"}


def test_a_site_adds_a_synonym_to_the_built_in_dictionary():
    Path("s.bsv").write_text("C0020538|the pressures\n")
    site = build("--bsv", "s.bsv", "--add-to", "built-in")
    assert site.entry(key_of("the pressures")).concepts == Dictionary().entry("hypertension").concepts
    assert site.release == f"{Dictionary().release} + s.bsv"


def test_export_numbers_concepts_without_a_cui_and_says_so():
    Path("s.bsv").write_text("C9999999|T047|Zorb pox\nSITE:1|T121|blorazole\n")
    build("--bsv", "s.bsv")
    run("e.bsv", "--export", "out")
    assert Path("e.bsv").read_text().splitlines() == [
        "// s.bsv",
        "// C9999998 is not a CUI: SITE:1",
        "C9999999|T047|zorb pox|Zorb pox",
        "C9999998|T121|blorazole|blorazole",
    ]


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="needs ../shared")
@pytest.mark.parametrize("name", ["custom_cui_bsv.bsv", "custom_cui_tui_bsv.bsv", "custom_mixed_bsv.bsv"])
def test_ctakes_own_samples(name):
    sample = terms(build("--bsv", SAMPLES / name, "--bsv", SAMPLES / "custom_tui_bsv.bsv", "--default-type", "T047"))
    assert {"C0000001", "C0000005", "C0000006"} <= set(sample.values())


@pytest.mark.parametrize(
    ("name", "content", "arguments", "message"),
    [
        ("s.bsv", b"1|T047|zorb\nzorb\n", "--bsv s.bsv", "s.bsv:2: expected CUI"),
        ("s.bsv", b"zorb|T047|zorb\n", "--bsv s.bsv", "s.bsv:1: 'zorb' is neither a CUI"),
        ("s.bsv", b"1|zorb|Zorb\n", "--bsv s.bsv", "s.bsv:1: 'zorb' is not a semantic type"),
        ("s.bsv", b"", "--bsv s.bsv --add-to out", "no such dictionary"),
        ("s.bsv", b"", "--bsv s.bsv", "no term"),
        ("2099AA/META/MRSTY.RRF", b"C9000001|T047|\n", "--umls 2099AA", "MRSTY.RRF:1: expected 6 fields"),
        ("2099AA/META/MRREL.RRF", b"\n\xe9\n", "--umls 2099AA", "MRREL.RRF:2: not UTF-8"),
        ("d.script", b"INSERT INTO TUI VALUES(1\n", "--hsqldb d.script", "d.script:1: a row of TUI"),
        ("d.script", b"SET SCHEMA PUBLIC\n", "--hsqldb d.script", "no INSERT INTO CUI_TERMS"),
        ("z.obo", b"[Term]\nzorb pox\n", "--obo z.obo", "z.obo:2: expected `tag: value`"),
    ],
)
def test_a_bad_source_is_named_with_its_line(name, content, arguments, message):
    Path(name).write_bytes(content)
    with pytest.raises(SetupError, match=message):
        build(*arguments.split())
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("out", "give a source"),
        ("out --bsv absent.bsv", "absent.bsv: No such file"),
        ("out --umls .", "expected a UMLS release"),
        ("out --umls 2099AA --vocabularies ONES", "Did you mean 'ONE'"),
        ("out --umls 2099AA --types disease", "--types: 'DISEASE' is not a semantic type"),
        ("out --obo z.obo --types T047", "filter only --umls"),
        ("out --obo z.obo", "--default-type"),
        ("out --obo z.obo --default-type T005", "T005 is in no group"),
        ("out --obo z.obo --export built-in", "no other source"),
        ("z.obo --obo z.obo", "replace its own source"),
        ("2099AA --hsqldb d.script", "cannot be written"),
    ],
)
def test_a_wrong_call_is_explained(arguments, message):
    with pytest.raises(SetupError, match=message):
        run(*arguments.split())
