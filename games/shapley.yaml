# Shapley's game, in which fictitious play cycles for ever.
#
# Each player earns 1 for being one step ahead of the other. The only equilibrium is uniform play.
# Try pdgame learn with --rule fictitious-play, internal-regret-matching and calibration.
title: Shapley's game
players:
  Row: [a, b, c]
  Column: [a, b, c]
payoffs:
  Row: [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
  Column: [[0, 0, 1], [1, 0, 0], [0, 1, 0]]
