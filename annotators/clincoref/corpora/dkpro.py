"""DKPro Core's types for chains, which INCEpTION and WebAnno use."""

from lxml import etree
from lxml.builder import ElementMaker

from clincoref.cas.uima_xml import NAMESPACE

_PREFIX = "de.tudarmstadt.ukp.dkpro.core.api."
CHAIN = _PREFIX + "coref.type.CoreferenceChain"
SENTENCE = _PREFIX + "segmentation.type.Sentence"
TOKEN = _PREFIX + "segmentation.type.Token"


def link_type(chain_type: str) -> str:
    """A project's own chain layer names its two types in the same way as the built-in one."""
    return chain_type.removesuffix("Chain") + "Link"


def typesystem_of(*chain_types: str) -> bytes:
    """DKPro's sentences and tokens, and these chain layers."""
    make = ElementMaker(namespace=NAMESPACE, nsmap={None: NAMESPACE})
    annotation, string = "uima.tcas.Annotation", "uima.cas.String"
    declared: dict[str, tuple[str, dict[str, str]]] = {SENTENCE: (annotation, {}), TOKEN: (annotation, {})}
    for chain in chain_types:
        link = link_type(chain)
        declared[chain] = "uima.cas.AnnotationBase", {"first": link}
        declared[link] = annotation, {"next": link, "referenceType": string, "referenceRelation": string}
    declarations = (
        make.typeDescription(
            make.name(name),
            make.supertypeName(parent),
            make.features(*(make.featureDescription(make.name(f), make.rangeTypeName(r)) for f, r in features.items())),
        )
        for name, (parent, features) in declared.items()
    )
    return etree.tostring(make.typeSystemDescription(make.types(*declarations)), pretty_print=True)
