"""Find the parameters that fit best."""
