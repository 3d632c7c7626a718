"""Minimise a cost of discrete variables."""
