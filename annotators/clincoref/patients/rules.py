"""The word lists of this package."""

from clincoref.files import RESOURCES, read_rules

RULES = read_rules(RESOURCES / "rules/patients.toml")
