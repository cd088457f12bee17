"""Guided lessons. Their words are in text/, one file a lesson; `catalogue` has the format."""
