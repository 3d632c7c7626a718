"""A continuum of agents, and a principal who shapes it."""
