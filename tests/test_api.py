import cassis
import pytest

import clincoref
from clincoref.cas import types
from clincoref.cas.access import members_of
from clincoref.cas.records import read_record
from support import chains_in, pipeline, resolve


def test_a_cas_is_annotated_in_place():
    cas = cassis.Cas(clincoref.load_typesystem(), sofa_string="A nodule was found. It measures 4 mm.")
    assert pipeline().process(cas) is cas
    assert chains_in(cassis.load_cas_from_xmi(cas.to_xmi(), cas.typesystem)) == [["A nodule", "It"]]


def test_a_cas_without_our_types_is_refused_with_the_remedy():
    with pytest.raises(clincoref.SetupError, match="load_typesystem"):
        pipeline().process(cassis.Cas(sofa_string="A nodule."))


def test_a_chain_is_written_as_ctakes_writes_it():
    cas = pipeline().process("She had a colectomy. The colectomy was uneventful.")
    [chain], [link], [thing] = (cas.select(name) for name in (types.CHAIN, types.LINK, types.ELEMENT))
    first, second = members_of(chain.members)
    assert (chain.category, first.type.name, second.get_covered_text()) == ("Identity", types.MARKABLE, "The colectomy")
    assert link.category == "CoreferenceClusterMember" and link.cluster is chain and link.mention is second
    assert 0.5 < link.confidence <= 1
    assert thing.type.name == types.PROCEDURE and [m.begin for m in members_of(thing.mentions)] == [8, 21]
    assert read_record(cas, "resolver")["model"].startswith("network ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She takes tamoxifen. The drug is well tolerated.", [["tamoxifen", "The drug"]]),
        ("Perineural invasion: No\nLymphovascular invasion: Present\nTumor deposits:none", []),
        ("There is no mass in the liver. The mass in the rectum is unchanged.", []),
        (
            "A CT was done on [**2101-3-4**]. It showed a\nliver lesion. The lesion is new.",
            [["A CT", "It"], ["a\nliver lesion", "The lesion"]],
        ),
        ("A nodule was found. It measures 4 mm.", [["A nodule", "It"]]),
        (
            "Her mother had breast cancer. The patient has breast cancer. The cancer is ER positive.",
            [["Her", "The patient"], ["breast cancer", "The cancer"]],
        ),
        (
            "There is a left breast mass and a right breast mass. "
            "The left mass is malignant. The right mass is benign.",
            [["a left breast mass", "The left mass"], ["a right breast mass", "The right mass"]],
        ),
    ],
)
def test_faults_that_users_of_other_tools_report(text, expected):
    assert resolve(text) == expected


def test_a_chain_spans_thousands_of_tokens():
    labs = "".join(f"Sodium {130 + n % 15}, potassium 4.{n % 9}.\n" for n in range(1000))
    found = resolve(f"Biopsy showed a cecal adenocarcinoma.\n{labs}The adenocarcinoma was resected.")
    assert ["a cecal adenocarcinoma", "The adenocarcinoma"] in found


def test_the_published_system_links_repeated_mentions():
    text = "A CT showed a liver lesion. We biopsied the lesion. The lesion is benign."
    assert {"the lesion", "The lesion"} <= set(resolve(text, "paper")[0])
