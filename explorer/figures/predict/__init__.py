"""The figures of the Predict page."""
