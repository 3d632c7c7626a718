"""Equilibria of players who have another response than Boltzmann's, by the same tracer.

Each model is a set of equations in a player's own unknowns. They are written for complex arrays, so
one evaluation at tiny imaginary steps gives exact derivatives. The tracer follows an *eased* form,
which rounds every corner and starts from the prior at β = 0. Newton's method then removes the ease.
"""
