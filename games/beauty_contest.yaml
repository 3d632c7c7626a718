# Guess two thirds of the mean: guesses fall to zero only as beta grows.
#
# Each player loses the distance from its guess to `factor` times the mean of all three. The mean
# guess is 10 under random play, and 0 at the Nash limit.
title: Beauty contest
parameters: {factor: 2/3}
players: {a: 0..20, b: 0..20, c: 0..20}
payoffs:
  a: -abs(a - factor * (a + b + c) / 3)
  b: -abs(b - factor * (a + b + c) / 3)
  c: -abs(c - factor * (a + b + c) / 3)
