"""Descriptors in UIMA's XML: aggregates of primitive analysis engines."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from clincoref.cas.uima_xml import Element, import_path, read_descriptor, text_of
from clincoref.cas.xmi.markup import INITIAL_VIEW
from clincoref.engine import bridge
from clincoref.engine.descriptor import PIPELINES, Descriptor, Place, PlacedError, Setting, Step, at
from clincoref.engine.registry import find_annotator, refuse_java
from clincoref.errors import SetupError, unknown

_ROOTS = ("analysisEngineDescription", "taeDescription")
_METADATA = "{*}analysisEngineMetaData/"


ReadPipeline = Callable[[str | Path], Descriptor]


def read_uima_descriptor(path: Path, read_pipeline: ReadPipeline) -> Descriptor:
    """`read_pipeline` reads what an engine of the Java bridge names."""
    parts = list(_parts(read_descriptor(path, *_ROOTS), [path], {}, read_pipeline))
    environment = {name: value for part in parts for name, value in part.environment.items()}
    return Descriptor([step for part in parts for step in part.steps], environment)


def _parts(
    engine: Element, paths: list[Path], overrides: Mapping[str, Setting], read_pipeline: ReadPipeline
) -> Iterator[Descriptor]:
    """`paths` are the files that led here, this engine's last."""
    settings = {**_settings(engine, paths[-1]), **overrides}
    implementation = engine.find("{*}annotatorImplementationName")
    if implementation is not None:
        name = text_of(engine, "annotatorImplementationName")
        with at(place := _place(implementation, paths[-1])):
            if name == bridge.BRIDGE_CLASS:
                yield _bridged(settings, place, read_pipeline)
            else:
                yield Descriptor([Step.of(name, find_annotator(name), settings, place)])
        return
    delegates = {
        delegate.get("key", ""): delegate
        for delegate in engine.iterfind("{*}delegateAnalysisEngineSpecifiers/{*}delegateAnalysisEngine")
    }
    handed_down = _handed_down(engine, paths[-1], settings, delegates)
    flow = engine.findall(_METADATA + "{*}flowConstraints/{*}fixedFlow/{*}node")
    if not flow or engine.find("{*}flowController") is not None:
        raise PlacedError(f"{_place(engine, paths[-1])}: an aggregate needs a fixedFlow, and no flow controller")
    for node in flow:
        key = (node.text or "").strip()
        if key not in delegates:
            raise PlacedError(f"{_place(node, paths[-1])}: {unknown('delegate', key, delegates)}")
        views = _mapped_views(engine, key)
        for part in _parts(*_open(delegates[key], paths), handed_down[key], read_pipeline):
            part.steps = [replace(step, views=tuple(views.get(v, v) for v in step.views)) for step in part.steps]
            yield part


def _mapped_views(aggregate: Element, key: str) -> dict[str, str]:
    """From a delegate's names for views to the aggregate's."""
    return {
        text_of(mapping, "componentSofaName") or INITIAL_VIEW: text_of(mapping, "aggregateSofaName")
        for mapping in aggregate.iterfind("{*}sofaMappings/{*}sofaMapping")
        if text_of(mapping, "componentKey") == key
    }


def _bridged(settings: Mapping[str, Setting], place: Place, read_pipeline: ReadPipeline) -> Descriptor:
    """What the bridge would have Python run."""
    if bridge.URL in settings:
        raise SetupError(f"an engine with a {bridge.URL} calls a service, which only the Java bridge does")
    name = settings[bridge.PIPELINE].value if bridge.PIPELINE in settings else "default"
    beside = place.path.parent / name
    if name.lower().endswith(".xml"):
        raise SetupError(f"{bridge.PIPELINE} takes a name or a piper file. Import {name} as a delegate instead")
    descriptor = read_pipeline(beside if beside.is_file() else name)
    forwarded = settings[bridge.FORWARD].value.split(",") if bridge.FORWARD in settings else []
    for key, (value, origin) in settings.items():
        with at(origin):
            if key in forwarded:
                descriptor.set(key, value, origin.path.parent)
            elif key not in bridge.PARAMETERS:
                raise SetupError(unknown("parameter", key, filter(None, [*forwarded, *bridge.PARAMETERS])))
    descriptor.steps = [replace(step, place=place) for step in descriptor.steps]
    return descriptor


def _open(delegate: Element, paths: list[Path]) -> tuple[Element, list[Path]]:
    place = _place(delegate, paths[-1])
    reference = delegate.find("{*}import")
    if reference is None:
        for inline in delegate.iterchildren(*("{*}" + name for name in _ROOTS)):
            return inline, paths
        raise PlacedError(f"{place}: a delegate needs an import or an analysisEngineDescription")
    try:
        path = import_path(reference, paths[-1], PIPELINES)
    except SetupError:
        with at(place):
            refuse_java(reference.get("location") or reference.get("name", ""))
        raise
    if path.resolve() in map(Path.resolve, paths):
        raise PlacedError(f"{place}: {path} imports itself")
    return read_descriptor(path, *_ROOTS), [*paths, path]


def _settings(engine: Element, path: Path) -> dict[str, Setting]:
    for group in engine.iterfind(_METADATA + "{*}configurationParameterSettings/{*}settingsForGroup"):
        raise PlacedError(f"{_place(group, path)}: parameter groups are not supported. Set the values outside a group")
    settings = {}
    for pair in engine.iterfind(_METADATA + "{*}configurationParameterSettings/{*}nameValuePair"):
        values = [(leaf.text or "").strip() for leaf in pair.iterfind("{*}value//*") if not len(leaf)]
        settings[text_of(pair, "name")] = Setting(",".join(values), _place(pair, path))
    return settings


def _handed_down(
    aggregate: Element, path: Path, settings: Mapping[str, Setting], delegates: Mapping[str, Element]
) -> dict[str, dict[str, Setting]]:
    """For each delegate, the parameters that the aggregate overrides."""
    declared = {
        text_of(declaration, "name"): declaration.findall("{*}overrides/{*}parameter")
        for declaration in aggregate.iterfind(_METADATA + "{*}configurationParameters/{*}configurationParameter")
    }
    handed: dict[str, dict[str, Setting]] = {key: {} for key in delegates}
    for name, setting in settings.items():
        if name not in declared:
            raise PlacedError(f"{setting.place}: {unknown('parameter', name, declared)}")
        if not declared[name]:
            raise PlacedError(f"{setting.place}: the aggregate's parameter '{name}' overrides no delegate's")
        for target in declared[name]:
            key, _, parameter = (target.text or "").strip().partition("/")
            if key not in delegates:
                raise PlacedError(f"{_place(target, path)}: {unknown('delegate', key, delegates)}")
            handed[key][parameter] = setting
    return handed


def _place(element: Element, path: Path) -> Place:
    return Place(path, element.sourceline or 0)
