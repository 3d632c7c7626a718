"""What can be steered, and the built-in populations."""
