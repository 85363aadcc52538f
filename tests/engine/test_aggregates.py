import pytest

import clincoref
from clincoref.engine.pipeline import read_pipeline
from support import SHARED, needs_shared, write


def engine(body, metadata):
    return (
        f'<analysisEngineDescription xmlns="http://uima.apache.org/resourceSpecifier">\n{body}\n'
        f"<analysisEngineMetaData>\n{metadata}</analysisEngineMetaData></analysisEngineDescription>"
    )


def settings(**values):
    pairs = "".join(f"<nameValuePair><name>{k}</name><value>{v}</value></nameValuePair>" for k, v in values.items())
    return f"<configurationParameterSettings>{pairs}</configurationParameterSettings>"


def primitive(name, **values):
    return engine(f"<annotatorImplementationName>{name}</annotatorImplementationName>", settings(**values))


def aggregate(delegates, flow, metadata=""):
    listed = "".join(f'<delegateAnalysisEngine key="{k}">{v}</delegateAnalysisEngine>' for k, v in delegates.items())
    nodes = "".join(f"<node>{key}</node>" for key in flow)
    return engine(
        f"<primitive>false</primitive><delegateAnalysisEngineSpecifiers>{listed}</delegateAnalysisEngineSpecifiers>",
        f"{metadata}<flowConstraints><fixedFlow>{nodes}</fixedFlow></flowConstraints>",
    )


def overriding(**targets):
    declarations = "".join(
        f"<configurationParameter><name>{name}</name><overrides><parameter>{target}</parameter></overrides>"
        "</configurationParameter>"
        for name, target in targets.items()
    )
    return f"<configurationParameters>{declarations}</configurationParameters>"


def test_the_flow_orders_delegates_and_a_set_override_wins(tmp_path):
    words = "<array><string>a</string><string>b</string></array>"
    files = {
        "parts/tagger.xml": primitive(
            "plugins.Tagger", length="<integer>2</integer>", scale="<float>3</float>", words=words
        ),
        "parts/inner.xml": aggregate(
            {"T": '<import name="parts.tagger"/>'}, "T", overriding(N="T/length", S="T/scale")
        ),
        "main.xml": aggregate(
            {"I": '<import location="parts/inner.xml"/>', "U": primitive("parse"), "S": primitive("sections")},
            "SI",
            overriding(Length="I/N") + settings(Length="<integer>5</integer>"),
        ),
    }
    steps = read_pipeline(write(tmp_path, files) / "main.xml").steps
    assert [(step.name, step.values) for step in steps] == [
        ("sections", {}),
        ("plugins.Tagger", {"length": 5, "scale": 3.0, "words": ("a", "b")}),
    ]


def test_a_sofa_mapping_chooses_a_delegates_view(tmp_path):
    mapping = "<sofaMapping><componentKey>I</componentKey><aggregateSofaName>Body</aggregateSofaName></sofaMapping>"
    outer = aggregate({"S": primitive("sections"), "I": aggregate({"T": primitive("times")}, "T")}, "SI")
    mapped = f"<sofaMappings>{mapping}</sofaMappings></analysisEngineDescription>".join(
        outer.rsplit("</analysisEngineDescription>", 1)
    )
    steps = read_pipeline(write(tmp_path, {"main.xml": mapped}) / "main.xml").steps
    assert [step.views for step in steps] == [("_InitialView",), ("Body",)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (primitive("prase"), r"main.xml:2: unknown annotator 'prase'"),
        (primitive("times", overwite="<boolean>true</boolean>"), r"main.xml:4: .*unknown parameter 'overwite'"),
        (aggregate({"A": primitive("times")}, "B"), "unknown delegate 'B'.*Valid choices: A"),
        (aggregate({"A": primitive("times")}, ""), "needs a fixedFlow"),
        (primitive("times", overwrite="").replace("nameValuePair", "settingsForGroup"), "main.xml:4: parameter groups"),
        (aggregate({"A": primitive("times")}, "A", settings(X="<string/>")), "unknown parameter 'X'"),
        (aggregate({"A": '<import location="main.xml"/>'}, "A"), "imports itself"),
        (aggregate({"A": '<import location="gone.xml"/>'}, "A"), "main.xml:2: the import gone.xml was not found"),
    ],
)
def test_an_error_gives_file_line_and_choices(tmp_path, content, message):
    with pytest.raises(clincoref.SetupError, match=message):
        read_pipeline(write(tmp_path, {"main.xml": content}) / "main.xml")


@needs_shared
@pytest.mark.parametrize(
    "name", ["SimpleSegmentAnnotator", "AggregatePlaintextFastUMLSProcessor", "RoomNumberAnnotator"]
)
def test_java_descriptors_are_named_as_such(name):
    with pytest.raises(clincoref.SetupError, match=r"\.xml:\d+: .*Java-only"):
        read_pipeline(next(SHARED.glob(f"data/uima/**/{name}.xml")))
