"""Full names of the cTAKES types in use. Short names will not do: cTAKES has two types called Markable."""

PREFIX = "org.apache.ctakes.typesystem.type."

SEGMENT = PREFIX + "textspan.Segment"
PARAGRAPH = PREFIX + "textspan.Paragraph"
SENTENCE = PREFIX + "textspan.Sentence"

TOKEN = PREFIX + "syntax.BaseToken"
WORD_TOKEN = PREFIX + "syntax.WordToken"
NUMBER_TOKEN = PREFIX + "syntax.NumToken"
PUNCTUATION_TOKEN = PREFIX + "syntax.PunctuationToken"
SYMBOL_TOKEN = PREFIX + "syntax.SymbolToken"
CONTRACTION_TOKEN = PREFIX + "syntax.ContractionToken"
NEWLINE_TOKEN = PREFIX + "syntax.NewlineToken"
DEPENDENCY_NODE = PREFIX + "syntax.ConllDependencyNode"

EVENT_MENTION = PREFIX + "textsem.EventMention"
ENTITY_MENTION = PREFIX + "textsem.EntityMention"
DISORDER_MENTION = PREFIX + "textsem.DiseaseDisorderMention"
FINDING_MENTION = PREFIX + "textsem.SignSymptomMention"
PROCEDURE_MENTION = PREFIX + "textsem.ProcedureMention"
DRUG_MENTION = PREFIX + "textsem.MedicationMention"
DRUG_EVENT_MENTION = PREFIX + "textsem.MedicationEventMention"
LAB_MENTION = PREFIX + "textsem.LabMention"
ANATOMY_MENTION = PREFIX + "textsem.AnatomicalSiteMention"
TIME_MENTION = PREFIX + "textsem.TimeMention"
MARKABLE = PREFIX + "textsem.Markable"
SIDE_MODIFIER = PREFIX + "textsem.BodySideModifier"

UMLS_CONCEPT = PREFIX + "refsem.UmlsConcept"
ELEMENT = PREFIX + "refsem.Element"
EVENT = PREFIX + "refsem.Event"
DISORDER = PREFIX + "refsem.DiseaseDisorder"
FINDING = PREFIX + "refsem.SignSymptom"
PROCEDURE = PREFIX + "refsem.Procedure"
DRUG = PREFIX + "refsem.Medication"
ANATOMY = PREFIX + "refsem.AnatomicalSite"
SIDE = PREFIX + "refsem.BodySide"

CHAIN = PREFIX + "relation.CollectionTextRelation"
LINK = PREFIX + "relation.CollectionTextRelationIdentifiedAnnotationRelation"
LOCATION_OF = PREFIX + "relation.LocationOfTextRelation"
RELATION_ARGUMENT = PREFIX + "relation.RelationArgument"

PAIRS = PREFIX + "util.Pairs"
PAIR = PREFIX + "util.Pair"
DOCUMENT_ID = PREFIX + "structured.DocumentID"
METADATA = PREFIX + "structured.Metadata"
SOURCE_DATA = PREFIX + "structured.SourceData"

# Every concept mention is one of these two, or of a subtype.
CONCEPT_MENTIONS = (EVENT_MENTION, ENTITY_MENTION)

# Single features, written as in UIMA's capabilities, for stages that fill in what another made.
MARKABLE_ATTRIBUTES = MARKABLE + ":polarity"
MARKABLE_SALIENCE = MARKABLE + ":confidence"


def short(name: str) -> str:
    return name.rpartition(".")[2]
