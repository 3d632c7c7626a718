"""Find the best point of one shared objective."""
