"""Find and keep every branch of equilibria."""
