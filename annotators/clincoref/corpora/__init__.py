"""Readers of labelled and raw notes."""
