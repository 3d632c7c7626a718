"""Payoffs as flat arrays, which tables and counting games share, and the kernels on them."""
