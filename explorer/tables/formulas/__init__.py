"""Formulas that add columns and keep rows. They are parsed into fixed operations, never run."""
