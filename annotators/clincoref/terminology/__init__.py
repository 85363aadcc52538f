"""Concept dictionaries: building them, and looking words up in them."""
