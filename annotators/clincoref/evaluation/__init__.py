"""Scoring chains against gold."""
