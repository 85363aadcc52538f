"""Coreference resolution for clinical notes."""
