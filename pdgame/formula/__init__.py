"""Formulas of payoffs and costs: parsed, evaluated and differentiated, but never run as Python."""
