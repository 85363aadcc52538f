"""Readers and writers of labelled and raw notes."""
