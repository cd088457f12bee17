"""The figures of the Learn page."""
