"""The tables, records and rows that views of equilibria share."""
