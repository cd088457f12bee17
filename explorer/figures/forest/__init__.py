"""The figures of the Forest page."""
