"""Guided lessons. Their words are in text/, one file a lesson; docs/classroom.md has the format."""
