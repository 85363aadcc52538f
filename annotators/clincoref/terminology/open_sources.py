"""The open vocabularies behind the built-in dictionary, read from the wheels that carry them."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from clincoref.errors import SetupError
from clincoref.terminology.obo import Node, assign_types, parse_obo
from clincoref.terminology.words import key_of

# MeSH's anatomy tree mostly says "part of", and its chemistry tree says what a drug is made from.
_IS_A_TREES = ("C", "D27", "E", "F")


def read_open_sources(wheels: Path, recipe: Mapping[str, Any]) -> Iterator[Node]:
    """The concepts to keep, from the most trusted source to the least."""

    def content(source: str) -> bytes:
        wheel = wheels / recipe[source]["wheel"]
        try:
            with ZipFile(wheel) as archive:
                return archive.read(recipe[source]["file"])
        except (OSError, BadZipFile, KeyError):
            raise SetupError(f"{wheel}: missing or damaged. Fetch it with `{recipe['fetch']}`") from None

    drugs = list(_drugbank(content("drugbank"), recipe["drugbank"]["type"]))
    sources = (
        _mesh(content("mesh"), recipe["mesh"]["branches"], {key_of(drug.name): drug.tui for drug in drugs}),
        _prepared(list(_mondo(content("mondo"))), recipe["mondo"]),
        _prepared(parse_obo(Path(recipe["hpo"]["file"]), content("hpo").decode()), recipe["hpo"]),
        _uberon(content("uberon"), recipe["uberon"]),
        drugs,
    )
    return (node for source in sources for node in source if node.tui)


def _prepared(nodes: list[Node], source: Mapping[str, Any]) -> list[Node]:
    assign_types(nodes, source["branches"])
    # A CUI that a source gives to two concepts is wrong for at least one, and would merge them.
    claims = Counter(cui for node in nodes for cui in set(node.cuis))
    for node in nodes:
        node.cuis = [cui for cui in node.cuis if claims[cui] == 1]
    return nodes


def _rows(table: bytes) -> list[list[str]]:
    return list(csv.reader(io.StringIO(table.decode()), delimiter="\t"))


def _mesh(table: bytes, branches: Mapping[str, str], drug_types: Mapping[str, str]) -> Iterator[Node]:
    rows = [(f"MSH:{row[0]}", row[1], row[2].split("|"), row[3].split("|")) for row in _rows(table)]
    codes = {place: code for code, _, _, places in rows for place in places}
    for code, name, synonyms, places in rows:
        tuis = [tui for branch, tui in branches.items() if any(place.startswith(branch) for place in places)]
        if places[0].startswith("D") and key_of(name) in drug_types:
            tuis.append(drug_types[key_of(name)])
        above = [place.rpartition(".")[0] for place in places if "." in place and place.startswith(_IS_A_TREES)]
        yield Node(code, name, synonyms, [codes[place] for place in above if place in codes], tui=(tuis or [""])[-1])


def _mondo(document: bytes) -> Iterator[Node]:
    def references(term: Mapping[str, Any], namespace: str) -> list[str]:
        return [xref["id"] for xref in term.get("xrefs", ()) if xref["namespace"] == namespace]

    terms = json.loads(document)
    claims = Counter(code for term in terms for code in references(term, "MESH"))
    for term in terms:
        # Ids that start with CN are MedGen's own, not CUIs.
        cuis = [cui for cui in references(term, "UMLS") if cui[1:].isdigit()]
        mesh = [code for code in references(term, "MESH") if claims[code] == 1]
        yield Node(
            f"MONDO:{term['id']}",
            term["name"],
            term.get("synonyms", []),
            [f"MONDO:{parent}" for parent in term.get("relations", {}).get("is_a", ())],
            cuis,
            same_as=f"MSH:{mesh[0]}" if len(mesh) == 1 else "",
        )


def _uberon(packed: bytes, source: Mapping[str, Any]) -> Iterator[Node]:
    """This copy mixes "part of" with IsA, so it gives no parents."""
    try:
        import zstandard
    except ImportError:
        raise SetupError("rebuilding the built-in dictionary needs `pip install clincoref[rebuild]`") from None
    for code, term in json.load(zstandard.open(io.BytesIO(packed))).items():
        if code.startswith("UBERON:") and not term["deprecated"] and source["root"] in term["ancestors"]:
            yield Node(code, term["label"], term.get("synonyms", []), tui=source["type"])


def _drugbank(table: bytes, tui: str) -> Iterator[Node]:
    """Names only. Entries that ChEMBL does not know are mostly foods and pollens used in allergy tests."""
    rows = _rows(table)
    in_chembl = {row[0] for row in rows if row[1] == "CHEMBL"}
    return (Node(f"DRUGBANK:{row[0]}", row[2], tui=tui) for row in rows if row[1] == "NAME" and row[0] in in_chembl)
