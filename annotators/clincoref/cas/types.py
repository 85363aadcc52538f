"""Full names of the cTAKES types in use. Short names will not do: cTAKES has two types called Markable."""

_PREFIX = "org.apache.ctakes.typesystem.type."

SEGMENT = _PREFIX + "textspan.Segment"
PARAGRAPH = _PREFIX + "textspan.Paragraph"
SENTENCE = _PREFIX + "textspan.Sentence"

TOKEN = _PREFIX + "syntax.BaseToken"
WORD_TOKEN = _PREFIX + "syntax.WordToken"
NUMBER_TOKEN = _PREFIX + "syntax.NumToken"
PUNCTUATION_TOKEN = _PREFIX + "syntax.PunctuationToken"
SYMBOL_TOKEN = _PREFIX + "syntax.SymbolToken"
CONTRACTION_TOKEN = _PREFIX + "syntax.ContractionToken"
NEWLINE_TOKEN = _PREFIX + "syntax.NewlineToken"
DEPENDENCY_NODE = _PREFIX + "syntax.ConllDependencyNode"

EVENT_MENTION = _PREFIX + "textsem.EventMention"
ENTITY_MENTION = _PREFIX + "textsem.EntityMention"
DISORDER_MENTION = _PREFIX + "textsem.DiseaseDisorderMention"
FINDING_MENTION = _PREFIX + "textsem.SignSymptomMention"
PROCEDURE_MENTION = _PREFIX + "textsem.ProcedureMention"
DRUG_MENTION = _PREFIX + "textsem.MedicationMention"
DRUG_EVENT_MENTION = _PREFIX + "textsem.MedicationEventMention"
LAB_MENTION = _PREFIX + "textsem.LabMention"
ANATOMY_MENTION = _PREFIX + "textsem.AnatomicalSiteMention"
TIME_MENTION = _PREFIX + "textsem.TimeMention"
MARKABLE = _PREFIX + "textsem.Markable"
SIDE_MODIFIER = _PREFIX + "textsem.BodySideModifier"

UMLS_CONCEPT = _PREFIX + "refsem.UmlsConcept"
ELEMENT = _PREFIX + "refsem.Element"
EVENT = _PREFIX + "refsem.Event"
DISORDER = _PREFIX + "refsem.DiseaseDisorder"
FINDING = _PREFIX + "refsem.SignSymptom"
PROCEDURE = _PREFIX + "refsem.Procedure"
DRUG = _PREFIX + "refsem.Medication"
ANATOMY = _PREFIX + "refsem.AnatomicalSite"
SIDE = _PREFIX + "refsem.BodySide"

CHAIN = _PREFIX + "relation.CollectionTextRelation"
LINK = _PREFIX + "relation.CollectionTextRelationIdentifiedAnnotationRelation"
LOCATION_OF = _PREFIX + "relation.LocationOfTextRelation"
RELATION_ARGUMENT = _PREFIX + "relation.RelationArgument"

PAIRS = _PREFIX + "util.Pairs"
PAIR = _PREFIX + "util.Pair"
DOCUMENT_ID = _PREFIX + "structured.DocumentID"

# Every concept mention is one of these two, or of a subtype.
CONCEPT_MENTIONS = (EVENT_MENTION, ENTITY_MENTION)

# Single features, written as in UIMA's capabilities, for stages that fill in what another made.
MARKABLE_ATTRIBUTES = MARKABLE + ":polarity"
MARKABLE_SALIENCE = MARKABLE + ":confidence"


def short(name: str) -> str:
    return name.rpartition(".")[2]
