"""Fitting β, and parameters of a game, to observed choices."""
