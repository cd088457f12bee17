"""The Segments page's views."""
