"""The decision that is best at the steady state of a population that reacts to it."""
