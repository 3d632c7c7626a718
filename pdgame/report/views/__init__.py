"""A view for each kind of result."""
