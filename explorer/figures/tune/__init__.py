"""The figures of the Tune page."""
