"""The annotator contract, descriptors, pipelines and the folder runner."""
