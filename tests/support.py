"""What many tests need: shared data, hand-written XMI, and an independent reading of XMI through cassis."""

import json
import subprocess
import sys
import warnings
from collections import Counter
from functools import cache
from pathlib import Path
from xml.sax.saxutils import quoteattr

import cassis
import pytest
from cassis.typesystem import FeatureStructure
from lxml import etree

import clincoref
from clincoref.cas.access import values_of

REPOSITORY = Path(__file__).parents[1]
SHARED = REPOSITORY.parent / "shared"
EXAMPLES = REPOSITORY / "examples/notes"
STAGES = ["sections", "parse", "concepts", "times", "markables", "assertion", "salience", "resolver", "people"]
XMI_ID = "{http://www.omg.org/XMI}id"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the third-party data in ../shared")

pipeline = cache(clincoref.load)


def shared_notes(name):
    return [
        json.loads(line) for line in (SHARED / f"data/clinical/{name}.jsonl").read_text("utf-8").split("\n") if line
    ]


def command(*arguments, **settings):
    """Run clincoref as a user does."""
    line = [sys.executable, "-m", "clincoref", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=False, **settings)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def piped(folder, *lines):
    """A pipeline of these piper lines."""
    return clincoref.load(write(folder, {"test.piper": "\n".join(lines)}) / "test.piper")


def xmi(text, elements="", members="", sofa=1, more=""):
    packages = ("textspan", "textsem", "syntax", "relation", "refsem")
    namespaces = " ".join(f'xmlns:{p}="http:///org/apache/ctakes/typesystem/type/{p}.ecore"' for p in packages)
    return (
        '<?xml version="1.0" encoding="UTF-8"?><xmi:XMI xmlns:xmi="http://www.omg.org/XMI" '
        f'xmlns:cas="http:///uima/cas.ecore" xmlns:example="http:///org/example.ecore" {namespaces} xmi:version="2.0">'
        f'<cas:NULL xmi:id="0"/>{elements}'
        f'<cas:Sofa xmi:id="{sofa}" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString={quoteattr(text)}/>'
        f'<cas:View sofa="{sofa}" members="{members}"/>{more}</xmi:XMI>'
    ).encode()


def load_strictly(data, typesystem=None):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return cassis.load_cas_from_xmi(data.decode(), typesystem or clincoref.load_typesystem())


def chains_in(cas):
    return [[mention.text for mention in chain.mentions] for chain in clincoref.chains(cas)]


def resolve(text, name="default"):
    return chains_in(pipeline(name).process(text))


def named(data, local_name):
    return etree.fromstring(data).findall("{*}" + local_name)


def content_of(cas):
    """Every indexed structure with its features, apart from ids and order."""

    def describe(value, depth):
        if not isinstance(value, FeatureStructure):
            return getattr(value, "sofaID", value)
        if value.type.name.startswith("uima.cas."):
            return tuple(describe(item, depth) for item in values_of(value))
        if depth == 0:
            return value.type.name, getattr(value, "begin", None), getattr(value, "end", None)
        features = ((f.name, describe(getattr(value, f.name), depth - 1)) for f in value.type.all_features)
        return value.type.name, tuple(features)

    return Counter(describe(structure, 2) for structure in cas.select_all_fs())
