"""Payoffs that are sums of tables: games in normal form, and graphical games."""
