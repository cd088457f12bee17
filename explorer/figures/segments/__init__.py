"""The Segments page's figures."""
