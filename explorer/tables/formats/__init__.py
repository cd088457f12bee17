"""From a file's bytes to raw cells under column names, a reader for each format."""
