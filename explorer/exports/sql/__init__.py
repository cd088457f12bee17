"""The model as a SQL query."""
