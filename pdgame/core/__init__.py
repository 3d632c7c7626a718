"""What every package shares: errors, messages, seeds, array types and the deadline."""
