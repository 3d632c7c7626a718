"""Estimate a Boltzmann distribution of discrete variables."""
