"""From a file's bytes to raw cells under column names, one module a format or layout rule."""
