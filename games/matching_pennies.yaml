# Pure conflict: play is fifty-fifty at every beta.
#
# Random play is already the Nash equilibrium, so choices say nothing about rationality.
title: Matching pennies
players:
  Matcher: [heads, tails]
  Mismatcher: [heads, tails]
payoffs:
  Matcher: 1 if Matcher == Mismatcher else -1
  Mismatcher: -1 if Matcher == Mismatcher else 1
