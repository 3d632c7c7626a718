# Claims stay high under noise, although the only Nash equilibrium is the lowest.
#
# Both travellers get the lower claim, and the lower claimant takes a reward from the other.
# Undercutting unravels to 80 for any reward above 1. Yet at --beta 0.1 the mean claim is above 160
# with a reward of 5, and below 90 with --set reward=80.
title: Traveller's dilemma
parameters: {reward: 5}
players: {a: 80..200, b: 80..200}       # in a formula, a player's name is its action
payoffs:
  a: min(a, b) + reward * sign(b - a)
  b: min(a, b) + reward * sign(a - b)
