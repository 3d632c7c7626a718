"""Estimates from draws, and their errors."""
