"""Fitting the weights that the stages load."""
