"""The annotators, one a module, and the mention table that the later ones share."""
