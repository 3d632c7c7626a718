"""Logit equilibria: the path tracer, Brouwer updates, stability and rationality."""
