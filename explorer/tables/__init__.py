"""From a file's bytes to a typed table, and the tables that need no file."""
