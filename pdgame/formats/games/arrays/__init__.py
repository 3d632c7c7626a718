"""Games as plain numbers: CSV, bare matrices and NumPy's files."""
