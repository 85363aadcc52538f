"""The names that the service, the Java bridge and its descriptors agree on."""

PORT = 8000

BRIDGE_CLASS = "org.clincoref.uima.ClincorefAnnotator"
PIPELINE = "Pipeline"
FORWARD = "Forward"
"""Lists the parameters that Java hands on to the annotators."""
URL = "Url"
COMMAND = "Command"
TIME_LIMIT = "TimeLimit"
TOKEN_FILE = "TokenFile"
PARAMETERS = (PIPELINE, FORWARD, URL, COMMAND, TIME_LIMIT, TOKEN_FILE)
