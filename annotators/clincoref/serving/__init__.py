"""Running a pipeline for other programs."""
