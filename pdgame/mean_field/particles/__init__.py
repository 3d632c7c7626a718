"""Mean-field problems by particles."""
