"""Files to games and back."""
