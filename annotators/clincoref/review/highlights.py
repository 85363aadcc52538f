"""Chains as annotations. UIMA's viewers colour by type and show no relations, so each chain gets a type."""

from colorsys import hls_to_rgb
from pathlib import Path

from cassis import Cas
from lxml import etree
from lxml.builder import ElementMaker

from clincoref.cas import types
from clincoref.cas.access import add, remove, select
from clincoref.cas.plain_chains import chains
from clincoref.cas.styles import DEFAULT_STYLES, STYLES_NAME, Style, styles_file
from clincoref.cas.typesystem import typesystem_xml
from clincoref.cas.uima_xml import NAMESPACE, text_of
from clincoref.cas.xmi import markup
from clincoref.engine.annotator import Annotator
from clincoref.engine.descriptor import Descriptor, Place, Step
from clincoref.engine.folders import TYPESYSTEM_NAME, plan_run
from clincoref.engine.runner import Summary, run_folder
from clincoref.errors import NoteError, SetupError
from clincoref.files import DAMAGED, open_bytes, write_atomically
from clincoref.limits import MAX_MEGABYTES

HIGHLIGHT = "org.clincoref.view.ChainMention"

# Hues that step by the golden ratio stay far apart, however many there are.
_HUE_STEP = 0.618034
_LIGHTNESSES = (0.8, 0.72, 0.87)


class Highlights(Annotator):
    """Covers each member of a note's nth chain with an annotation of the type ChainN."""

    reads = (types.CHAIN,)
    uses = (types.LINK,)
    writes = (HIGHLIGHT,)

    def process(self, cas: Cas) -> None:
        remove(cas, select(cas, HIGHLIGHT))
        for number, chain in enumerate(chains(cas), 1):
            for mention in chain.mentions:
                place = {"begin": mention.begin, "end": mention.end}
                add(cas, chain_type(number), **place, chain=number, confidence=mention.confidence)


def chain_type(number: int) -> str:
    """Padded, since viewers sort types by name."""
    return f"org.clincoref.view.Chain{number:03}"


def export_highlights(source: Path, output: Path, typesystem: Path | None = None) -> Summary:
    """Write each note with its highlights, and one type system and style file that cover them all."""
    plan = plan_run(source, output)
    notes = [plan.input_folder / job.source for job in plan.jobs if not job.source.lower().endswith(".txt")]
    if not notes:
        raise SetupError(f"{source} holds no XMI. Make some with `clincoref run`, and export its output")
    numbers = range(1, max(map(_count_chains, notes)) + 1)
    declared = _with_chain_types(typesystem_xml(typesystem or plan.typesystem), numbers)
    try:
        write_atomically(output / TYPESYSTEM_NAME, declared)
        write_atomically(
            output / STYLES_NAME, styles_file(DEFAULT_STYLES | {chain_type(n): _style(n) for n in numbers})
        )
    except OSError as error:
        raise SetupError(f"cannot write to {output}: {error.strerror}") from None
    descriptor = Descriptor([Step("export", Highlights, {}, Place(source, 0))])
    return run_folder(descriptor, source, output, typesystem=output / TYPESYSTEM_NAME, progress=True)


def _count_chains(path: Path) -> int:
    """A file that cannot be read has none. The run lists it as failed."""
    try:
        if not path.is_file():
            return 0
        with open_bytes(path) as file:
            return len(markup.parse(file.read(MAX_MEGABYTES * 10**6))[0].findall(markup.tag_of(types.CHAIN)))
    except (NoteError, OSError, *DAMAGED):
        return 0


def _with_chain_types(typesystem: bytes, numbers: range) -> bytes:
    make = ElementMaker(namespace=NAMESPACE)
    root = etree.fromstring(typesystem)
    declarations = next(root.iterchildren("{*}types"))
    features = make.features(
        make.featureDescription(make.name("chain"), make.rangeTypeName("uima.cas.Integer")),
        make.featureDescription(make.name("confidence"), make.rangeTypeName("uima.cas.Float")),
    )
    wanted = [
        make.typeDescription(make.name(HIGHLIGHT), make.supertypeName("uima.tcas.Annotation"), features),
        *(make.typeDescription(make.name(chain_type(n)), make.supertypeName(HIGHLIGHT)) for n in numbers),
    ]
    present = {text_of(declaration, "name") for declaration in declarations}
    declarations.extend(declaration for declaration in wanted if text_of(declaration, "name") not in present)
    etree.indent(root)
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8")


def _style(number: int) -> Style:
    channels = hls_to_rgb(number * _HUE_STEP % 1, _LIGHTNESSES[number % len(_LIGHTNESSES)], 0.85)
    return Style(int.from_bytes(bytes(round(255 * channel) for channel in channels)))
