"""Files of problems to optimise or sample."""
