"""The bridge as one line of a piper that cTAKES itself runs."""

import subprocess

import cassis
import pytest

import clincoref
from java.real_java import classpath
from serving.running_service import ENVIRONMENT

pytestmark = pytest.mark.java

PIPER = """
add SimpleSegmentAnnotator
add SentenceDetector
add TokenizerAnnotatorPTB
add org.clincoref.uima.ClincorefAnnotator TimeLimit=120 Forward=resolver.threshold resolver.threshold=0.4
add org.apache.ctakes.core.cc.pretty.html.HtmlTextWriter
add FileTreeXmiWriter
"""


def run_ctakes(version, folder, piper):
    (folder / "notes").mkdir()
    (folder / "notes/note.txt").write_text("A mass was seen. It is firm.\n")
    (folder / "coref.piper").write_text(piper)
    runner = ["java", "-cp", classpath(version), "org.apache.ctakes.core.pipeline.PiperFileRunner"]
    arguments = ["-p", "coref.piper", "-i", "notes", "-o", "out"]
    subprocess.run([*runner, *arguments], cwd=folder, env=ENVIRONMENT, check=True, timeout=300)
    return folder / "out"


@pytest.mark.parametrize("version", ["ctakes5", "ctakes6"])
def test_both_of_ctakes_html_writers_render_the_chain(version, tmp_path):
    out = run_ctakes(version, tmp_path, PIPER + "writeHtml html\n")
    pages = [next(folder.glob("*.html")).read_text() for folder in (out, tmp_path / "html")]
    assert ["Coreference Chain</h3>A mass<br>It" in page for page in pages] == [True, True]


def test_ctakes_4_whose_html_has_no_chains_writes_them_as_xmi(tmp_path):
    out = run_ctakes("ctakes4", tmp_path, PIPER)
    cas = cassis.load_cas_from_xmi(out / "note.txt.xmi", clincoref.load_typesystem())
    assert [str(chain) for chain in clincoref.chains(cas)] == ["A mass | It"]
