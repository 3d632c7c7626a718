"""The distribution that is best for a payoff of the whole of it, less an entropy cost."""
