import json
import random
import re
from typing import NamedTuple

import pytest
from lxml import html

import clincoref
from clincoref.cli.main import main
from clincoref.review.display import Display
from clincoref.review.report import page_name
from patient_records import record
from support import pipeline

TEXT = "A nodule was found. It measures 4 mm."


class Span(NamedTuple):
    begin: int
    end: int


def report(folder, notes, *options):
    assert main(["report", str(record(folder / "in", notes)), str(folder / "out"), *map(str, options)]) == 0
    return {path.name: html.parse(path).getroot() for path in (folder / "out").glob("*.html")}


def test_every_link_leads_to_a_place_in_the_report(tmp_path):
    notes = {"p #1/2024-01-05.xmi": TEXT, "p #1/b?.xmi": "She has a nodule.", "index.xmi": TEXT, "q/empty.xmi": ""}
    pages = report(tmp_path, notes)
    assert len(pages) == 1 + 2 + len(notes)
    for name, page in pages.items():
        for link in page.xpath("//a/@href"):
            target, _, anchor = link.partition("#")
            assert pages[target or name].xpath("//*[@id=$id]" if anchor else "//h1", id=anchor)


def test_a_withdrawn_notes_page_goes_and_other_files_stay(tmp_path):
    report(tmp_path, {"p/a.xmi": TEXT, "q/b.xmi": TEXT})
    (tmp_path / "in/q/b.xmi").unlink()
    (tmp_path / "out/note-to-self.html").write_text("<p>mine")
    expected = {"index.html", "note-to-self.html", page_name("note", "p/a.xmi"), page_name("patient", "p")}
    assert set(report(tmp_path, {})) == expected


def test_errors_are_marked_by_class(tmp_path):
    text = "She takes aspirin and metformin. She stopped aspirin. He has gout. The gout is mild. The toe is red."

    def spans(*places):
        return [[match.span() for match in re.finditer(words, text)][n] for words, n in places]

    chains = [spans(("She", 0), ("She", 1)), spans(("metformin", 0), ("aspirin", 1)), spans(("mild", 0), ("toe", 0))]
    # The gold's text has other white space than ours.
    gold = {"id": "a", "text": text, "chains": [{"mentions": chain} for chain in chains]}
    (tmp_path / "gold.jsonl").write_text(json.dumps(gold))
    pages = report(tmp_path, {"a.xmi": f"\n\n{text}", "b.xmi": TEXT}, "--gold", tmp_path / "gold.jsonl")
    marked = {
        (mark.get("data-error"), mark.text_content())
        for mark in pages[page_name("note", "a.xmi")].xpath("//*[@data-error]")
    }
    assert marked >= {("WL", "aspirin"), ("FA", "The gout"), ("FN", "toe")}
    assert "no gold" in pages["index.html"].text_content()


def test_chains_in_the_terminal(tmp_path, capsys):
    assert main(["report", str(record(tmp_path, {"a.xmi": TEXT}) / "a.xmi")]) == 0
    assert capsys.readouterr().out == "== a.xmi\n[A nodule]1 was found. [It]1 measures 4 mm.\n"


def test_a_note_cannot_steer_the_terminal():
    shown = Display("a \x1b[2J\x9b b", [[Span(0, 1), Span(8, 9)]])
    assert str(shown) == "[a]1  [2J  [b]1"
    assert re.sub(r"\x1b\[\d+m", "", shown.as_text(colour=True)) == str(shown) != shown.as_text(colour=True)


def test_chains_in_a_notebook():
    text = f"{TEXT} <script>alert(1)</script>"
    shown = html.fromstring(clincoref.display(pipeline().process(text))._repr_html_())
    assert [span.text for span in shown.xpath("span[@title='chain 1']")] == ["A nodule", "It"]
    assert not shown.xpath("//script")


@pytest.mark.parametrize("seed", range(20))
def test_any_spans_cover_just_their_own_words(seed):
    chance = random.Random(seed)
    text = "".join(chance.choices("ab <&>\"'😊", k=30))
    spans = [Span(*sorted(chance.sample(range(len(text) + 1), 2))) for _ in range(6)]
    shown = html.fromstring(Display(text, [[span] for span in spans])._repr_html_())
    for number in shown.xpath("//sub"):
        number.drop_tree()
    assert shown.text_content() == text
    for number, span in enumerate(spans, 1):
        parts = shown.xpath(f"//span[@title='chain {number}']")
        assert "".join(part.text_content() for part in parts) == text[span.begin : span.end]
