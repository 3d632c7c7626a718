"""Exact answers, where the states or the graph are small enough."""
