"""Showing chains to people."""
