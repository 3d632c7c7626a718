"""What a game is: players, payoff terms, action values, formulas and parameters."""
