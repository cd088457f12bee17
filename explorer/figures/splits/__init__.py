"""The figures of the Splits page."""
