"""Finding the table among the rows of a file or a sheet: its header, notes and totals."""
