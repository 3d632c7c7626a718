"""Ways to find the best decision."""
