"""Bytes to text, and text to cells, numbers and YAML nodes."""
