"""Output folders, loaded as the CAS Editor loads them: one flat type system, and strictly."""

import shutil
import subprocess

import pytest

import clincoref
from clincoref.cas import types
from clincoref.cas.styles import DEFAULT_STYLES, STYLES_NAME
from clincoref.review.highlights import chain_type, export_highlights
from java.real_java import HERE, JavaError, classpath

pytestmark = pytest.mark.java

NOTES = {"mass.txt": "😊 A mass was seen.\r\n\fIt is firm.", "empty.txt": ""}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editor")
    (folder / "notes").mkdir()
    for name, text in NOTES.items():
        (folder / "notes" / name).write_bytes(text.encode())
    clincoref.run(folder / "notes", folder / "out")
    export_highlights(folder / "out", folder / "view")
    return folder


def test_output_loads_with_its_chains(uima, folder):
    uima("types", folder / "out/TypeSystem.xml")
    uima("load", folder / "out/mass.txt.xmi")
    assert uima.chains() == ["A mass | It"]
    uima("load", folder / "out/empty.txt.xmi")
    assert uima.chains() == []


def test_an_export_loads_with_its_own_type_system_only(uima, folder):
    uima("types", folder / "view/TypeSystem.xml")
    uima("load", folder / "view/mass.txt.xmi")
    assert uima.show(chain_type(1)) == ["A mass", "It"]
    uima("types", folder / "out/TypeSystem.xml")
    with pytest.raises(JavaError, match="Chain001"):
        uima("load", folder / "view/mass.txt.xmi")


@pytest.mark.parametrize(
    ("typesystem", "notes"),
    [("4.0.0", "ctakesparser-jl/mts*.xmi"), ("6.0.0-with-modules-flat", "java-uima-edge-cases/uima-3*/*.xmi")],
)
def test_output_from_java_made_xmi_loads(uima, shared_uima, tmp_path, typesystem, notes):
    (tmp_path / "in").mkdir()
    sources = [shutil.copy(path, tmp_path / "in") for path in shared_uima.glob(notes)]
    declared = shared_uima / f"apache-ctakes/typesystems/TypeSystem-{typesystem}.xml"
    summary = clincoref.run(tmp_path / "in", tmp_path / "out", typesystem=declared)
    uima("types", tmp_path / "out/TypeSystem.xml")
    chains = 0
    for path in (tmp_path / "out").glob("*.xmi"):
        uima("load", path)
        chains += len(uima.show(types.CHAIN, "id"))
    assert (summary.notes, chains) == (len(sources), summary.chains)


def test_the_editors_own_code_reads_the_styles(folder):
    command = ["java", "-cp", classpath("cas-editor"), HERE / "EditorStyles.java", folder / "out" / STYLES_NAME]
    read = subprocess.check_output([*command, *DEFAULT_STYLES], text=True).splitlines()
    assert read == [f"{rgb:06x} {strategy} {layer}" for rgb, strategy, layer in DEFAULT_STYLES.values()]
