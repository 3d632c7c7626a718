"""Text, numbers, tables, JSON and CSV, whatever the result."""
