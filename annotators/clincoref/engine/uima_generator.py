"""UIMA XML descriptors for the Java bridge, made from the annotators' own declarations."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lxml import etree
from lxml.builder import ElementMaker

from clincoref.cas.uima_xml import NAMESPACE, Element
from clincoref.engine import bridge
from clincoref.engine.annotator import Annotator
from clincoref.engine.descriptor import PIPELINES, Step
from clincoref.engine.parameters import REQUIRED, Parameter
from clincoref.engine.pipeline import read_pipeline
from clincoref.engine.registry import find_annotator, registered

TYPESYSTEM = "typesystems/TypeSystem.xml"

E = ElementMaker(namespace=NAMESPACE, nsmap={None: NAMESPACE})

_UIMA_TYPES = {bool: "Boolean", int: "Integer", float: "Float"}
_COMMAND = Parameter(bridge.COMMAND, tuple[str, ...], None, "the clincoref program, if it is not on the PATH", "")
_TIME_LIMIT = Parameter(bridge.TIME_LIMIT, int, None, "the seconds that one note may take", "")
_SERVICE = (
    Parameter(bridge.URL, str, f"http://127.0.0.1:{bridge.PORT}", "the address of a running service", ""),
    Parameter(bridge.TOKEN_FILE, str, None, "a file with the service's token, instead of CLINCOREF_TOKEN", ""),
    _TIME_LIMIT,
)


def descriptors() -> dict[str, bytes]:
    """Each descriptor by its path below a folder that also holds TYPESYSTEM."""
    return {f"pipelines/{name}.xml": _serialize(engine) for name, engine in _engines()}


def _engines() -> Iterator[tuple[str, Element]]:
    for name in registered():
        annotator = find_annotator(name)
        parameters = list(annotator.parameters().values())
        yield f"annotators/{name}", _primitive(name, annotator.summary(), _started(name, parameters), [annotator], 2)
    for name in sorted(path.stem for path in PIPELINES.glob("*.piper")):
        steps = read_pipeline(name).steps
        summary = f"The pipeline {name}.piper, in one Python process."
        parameters = _started(name, [parameter for step in steps for parameter in _qualified(step)])
        yield name, _primitive(name, summary, parameters, [step.annotator for step in steps], 1)
        yield f"{name}-aggregate", _aggregate(name, steps)
    yield "service", _primitive("service", "Whatever pipeline a running `clincoref serve` has.", _SERVICE, [], 1)


def _started(name: str, forwarded: Sequence[Parameter]) -> list[Parameter]:
    """The parameters of a bridge that starts Python itself."""
    names = tuple(parameter.name for parameter in forwarded)
    return [
        *forwarded,
        Parameter(bridge.PIPELINE, str, name, "the pipeline or annotator to run", ""),
        Parameter(bridge.FORWARD, tuple[str, ...], names, "the parameters that are handed on to Python", ""),
        _COMMAND,
        _TIME_LIMIT,
    ]


def _qualified(step: Step) -> list[Parameter]:
    """A step's parameters as `step.parameter`. What the pipeline gives them becomes their default."""
    return [
        dataclasses.replace(declared, name=f"{step.name}.{name}", default=step.values.get(name, declared.default))
        for name, declared in step.annotator.parameters().items()
    ]


def _primitive(
    name: str, summary: str, parameters: Sequence[Parameter], annotators: Sequence[type[Annotator]], depth: int
) -> Element:
    return E.analysisEngineDescription(
        E.frameworkImplementation("org.apache.uima.java"),
        E.primitive("true"),
        E.annotatorImplementationName(bridge.BRIDGE_CLASS),
        E.analysisEngineMetaData(
            *_heading(name, summary),
            *_configuration(parameters, {}),
            E.typeSystemDescription(E.imports(E("import", location="../" * depth + TYPESYSTEM))),
            *_behaviour(annotators),
        ),
    )


def _aggregate(name: str, steps: Sequence[Step]) -> Element:
    parameters = [parameter for step in steps for parameter in _qualified(step)]
    overrides = {parameter.name: ["/".join(parameter.name.rsplit(".", 1))] for parameter in parameters}
    overrides |= {own.name: [f"{step.name}/{own.name}" for step in steps] for own in (_COMMAND, _TIME_LIMIT)}
    summary = f"The pipeline {name}.piper, with a Python process for each annotator, so that others can go between."
    return E.analysisEngineDescription(
        E.frameworkImplementation("org.apache.uima.java"),
        E.primitive("false"),
        E.delegateAnalysisEngineSpecifiers(
            *(E.delegateAnalysisEngine(E("import", location=f"annotators/{s.name}.xml"), key=s.name) for s in steps)
        ),
        E.analysisEngineMetaData(
            *_heading(f"{name} aggregate", summary),
            *_configuration([*parameters, _COMMAND, _TIME_LIMIT], overrides),
            E.flowConstraints(E.fixedFlow(*(E.node(step.name) for step in steps))),
            *_behaviour([step.annotator for step in steps]),
        ),
    )


def _heading(name: str, summary: str) -> list[Element]:
    return [E.name(f"clincoref {name}"), E.description(" ".join(summary.split()))]


def _configuration(parameters: Sequence[Parameter], overrides: Mapping[str, Sequence[str]]) -> list[Element]:
    declarations, settings = E.configurationParameters(), E.configurationParameterSettings()
    for parameter in parameters:
        declaration = E.configurationParameter(
            E.name(parameter.name),
            E.description(f"{parameter.help} ({parameter.kind})"),
            E.type(_uima_type(parameter)),
            E.multiValued(str(parameter.is_list).lower()),
            E.mandatory(str(parameter.default is REQUIRED).lower()),
        )
        if targets := overrides.get(parameter.name):
            declaration.append(E.overrides(*map(E.parameter, targets)))
        declarations.append(declaration)
        if parameter.default is not None and parameter.default is not REQUIRED:
            settings.append(E.nameValuePair(E.name(parameter.name), E.value(_value(parameter, parameter.default))))
    return [declarations, settings]


def _uima_type(parameter: Parameter) -> str:
    return _UIMA_TYPES.get(parameter.type, "String")


def _value(parameter: Parameter, value: Any) -> Element:
    if parameter.is_list:
        return E.array(*map(E.string, value))
    return E(_uima_type(parameter).lower(), parameter.spell(value))


def _behaviour(annotators: Sequence[type[Annotator]]) -> list[Element]:
    inputs: dict[str, None] = {}
    outputs: dict[str, None] = {}
    for annotator in annotators:
        inputs |= dict.fromkeys(name for name in annotator.reads if name not in outputs)
        outputs |= dict.fromkeys(annotator.writes + annotator.updates)
    capability = E.capability(E.inputs(*map(_type_or_feature, inputs)), E.outputs(*map(_type_or_feature, outputs)))
    operation = E.operationalProperties(
        E.modifiesCas("true"), E.multipleDeploymentAllowed("true"), E.outputsNewCASes("false")
    )
    return [E.capabilities(capability), operation]


def _type_or_feature(name: str) -> Element:
    return E.feature(name) if ":" in name else E.type(name, allAnnotatorFeatures="true")


def _serialize(engine: Element) -> bytes:
    engine.addprevious(etree.Comment(" Generated by `clincoref descriptors`. Change a copy, not this file. "))
    return etree.tostring(engine.getroottree(), xml_declaration=True, encoding="UTF-8", pretty_print=True)
