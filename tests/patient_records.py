"""Small invented records, resolved by the real pipeline."""

import csv
from xml.sax.saxutils import quoteattr

from support import pipeline, write

STRUCTURED = 'xmlns:structured="http:///org/apache/ctakes/typesystem/type/structured.ecore"'


def resolved(text, patient=None, date=None, number=0, prefix=None):
    """XMI with the metadata that cTAKES' readers write."""
    xmi = pipeline().process_text(text)[0].decode()
    features = f'patientID="{number}"' + (f" patientIdentifier={quoteattr(patient)}" if patient else "")
    elements = (
        f'<structured:Metadata {STRUCTURED} xmi:id="900001" sourceData="900002" {features}/>'
        f'<structured:SourceData {STRUCTURED} xmi:id="900002" sourceOriginalDate={quoteattr(date or "")}/>'
        f'<structured:DocumentIdPrefix {STRUCTURED} xmi:id="900003" documentIdPrefix={quoteattr(prefix or "")}/>'
    )
    if patient or date or number or prefix:
        xmi = xmi.replace('<cas:View sofa="1" members="', f'{elements}<cas:View sofa="1" members="900001 900003 ')
    return xmi.encode()


def record(folder, notes):
    """Each note is its text, or its XMI."""
    return write(folder, {name: resolved(note) if isinstance(note, str) else note for name, note in notes.items()})


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
