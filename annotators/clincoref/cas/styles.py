"""The colours in which UIMA's CAS Editor shows annotations."""

from collections.abc import Mapping
from typing import NamedTuple

from clincoref.cas import types

# The editor looks for it beside TypeSystem.xml. Despite its name, it is a Java properties file.
STYLES_NAME = ".pref-TypeSystem.xml"


class Style(NamedTuple):
    rgb: int
    strategy: str = "BACKGROUND"
    layer: int = 0


DEFAULT_STYLES = {
    types.MARKABLE: Style(0x404040, "BOX", 2),
    types.DISORDER_MENTION: Style(0xFFB3B3),
    types.FINDING_MENTION: Style(0xFFD9A0),
    types.PROCEDURE_MENTION: Style(0xB3D1FF),
    types.DRUG_MENTION: Style(0xB8E6B8),
    types.ANATOMY_MENTION: Style(0xE0C2FF),
    types.LAB_MENTION: Style(0xB3EBEB),
    types.ENTITY_MENTION: Style(0xD9D9D9),
    types.TIME_MENTION: Style(0xFFF2A0),
    types.SENTENCE: Style(0x808080, "BRACKET", 1),
    types.SEGMENT: Style(0x0050C0, "BRACKET", 1),
}


def styles_file(styles: Mapping[str, Style]) -> bytes:
    """A colour is Java's signed ARGB integer, fully opaque."""
    return "".join(
        f"{name}.style=color={rgb - 0x1000000};strategy={strategy};layer={layer};\n"
        for name, (rgb, strategy, layer) in styles.items()
    ).encode()
