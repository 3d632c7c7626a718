"""Minimise a cost in a box, by immediate sampling."""
