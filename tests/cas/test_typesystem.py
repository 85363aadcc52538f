import warnings

import cassis
import pytest

import clincoref
from clincoref.cas import types
from clincoref.cas.typesystem import typesystem_xml
from support import SHARED, needs_shared, write

CTAKES = SHARED / "data/uima/apache-ctakes/typesystems"


def declaring(body, imports=""):
    return (
        '<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">'
        f"<imports>{imports}</imports><types>{body}</types></typeSystemDescription>"
    )


def subtype(name, parent):
    return f"<typeDescription><name>{name}</name><supertypeName>{parent}</supertypeName></typeDescription>"


def facts(typesystem):
    return {
        (
            t.name,
            t.supertype.name,
            f and (f.name, f.rangeType.name, str(f.elementType), bool(f.multipleReferencesAllowed)),
        )
        for t in typesystem.get_types()
        for f in (None, *t.all_features)
    }


def theirs(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return cassis.load_typesystem(CTAKES / name)


@needs_shared
def test_ours_declares_exactly_what_ctakes_6_does():
    assert facts(clincoref.load_typesystem()) == facts(theirs("TypeSystem-5.1.0-and-6.0.0.xml"))


@needs_shared
@pytest.mark.parametrize("name", sorted(path.name for path in CTAKES.glob("*.xml")))
def test_a_ctakes_type_system_is_kept_whole_and_completed_without_noise(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        merged = cassis.load_typesystem(typesystem_xml(CTAKES / name).decode())
    assert facts(theirs(name)) <= facts(merged)
    assert all(merged.contains_type(t.name, True) for t in clincoref.load_typesystem().get_types())
    assert merged.get_type(types.SEGMENT).get_feature("tagText")


def test_imports_are_followed_by_location_and_by_name(tmp_path):
    imports = '<import location="more/b.xml"/><import name="org.apache.ctakes.typesystem.types.TypeSystem"/>'
    write(
        tmp_path,
        {
            "a.xml": declaring(subtype("site.A", "site.B"), imports),
            "more/b.xml": declaring(subtype("site.B", "site.C"), '<import name="org.site.C"/><import name="a"/>'),
            "org/site/C.xml": declaring(subtype("site.C", types.MARKABLE)),
        },
    )
    assert clincoref.load_typesystem(tmp_path / "a.xml").is_instance_of("site.A", types.MARKABLE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (declaring(subtype("site.A", "site.Missing")), "'site.Missing' is used but not declared"),
        (declaring("", '<import location="gone.xml"/>'), r"a.xml:1: the import gone.xml was not found"),
        ("<typeSystemDescription>", "not well-formed"),
        ("<other/>", "the root element is other"),
    ],
)
def test_a_bad_type_system_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(clincoref.SetupError, match=cause):
        clincoref.load_typesystem(write(tmp_path, {"a.xml": content}) / "a.xml")
