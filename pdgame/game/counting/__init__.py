"""Payoffs that depend on how many others choose each action."""
