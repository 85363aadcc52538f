"""The generated UIMA descriptors, as Python reads them. tests/java has Java read the same files."""

import pytest

import clincoref
from clincoref.cli.main import main
from clincoref.engine.descriptor import PIPELINES
from clincoref.engine.pipeline import read_pipeline
from clincoref.engine.registry import registered
from clincoref.engine.uima_generator import descriptors


def meaning(pipeline):
    return [
        (step.name, {name: step.values.get(name, p.default) for name, p in step.annotator.parameters().items()})
        for step in read_pipeline(pipeline).steps
    ]


def edited(tmp_path, name, old, new):
    main(["descriptors", str(tmp_path)])
    path = tmp_path / "pipelines" / name
    path.write_text(path.read_text().replace(old, new, 1))
    return path


def setting(name, value):
    pair = f"<nameValuePair><name>{name}</name><value>{value}</value></nameValuePair>"
    return "</configurationParameterSettings>", pair + "</configurationParameterSettings>"


def test_the_shipped_descriptors_are_current():
    shipped = {f"pipelines/{p.relative_to(PIPELINES).as_posix()}": p.read_bytes() for p in PIPELINES.rglob("*.xml")}
    assert shipped == descriptors(), "run `clincoref descriptors .` in the repository's root"


@pytest.mark.parametrize("suffix", [".xml", "-aggregate.xml"])
@pytest.mark.parametrize("name", ["default", "paper"])
def test_a_pipelines_descriptor_means_what_its_piper_does(name, suffix):
    assert meaning(name + suffix) == meaning(name)


@pytest.mark.parametrize("name", registered())
def test_an_annotators_descriptor_runs_it_alone(name):
    assert [step for step, _ in meaning(name)] == [name]
    assert meaning(f"annotators/{name}.xml") == meaning(name)


@pytest.mark.parametrize("name", ["default.xml", "default-aggregate.xml"])
def test_a_setting_reaches_its_annotator(tmp_path, name):
    path = edited(tmp_path, name, *setting("resolver.threshold", "<float>0.75</float>"))
    assert dict(meaning(path))["resolver"]["threshold"] == 0.75


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("resolver.treshold", "<float>0.7</float>", "Did you mean 'resolver.threshold'"),
        ("resolver.threshold", "<string>high</string>", "takes number"),
        ("Url", "<string>http://127.0.0.1:1</string>", "calls a service"),
        ("Pipeline", "<string>default.xml</string>", "as a delegate"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_place(tmp_path, name, value, message):
    with pytest.raises(clincoref.SetupError, match=rf"default\.xml:\d+: .*{message}"):
        read_pipeline(edited(tmp_path, "default.xml", *setting(name, value)))
