"""The drawn tree: its cards, their placement on the page, and its DOT."""
