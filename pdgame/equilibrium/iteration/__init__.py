"""Equilibria by updating play: Brouwer's rules, annealing and Newton's method."""
