"""The players of a game, as something to steer."""
