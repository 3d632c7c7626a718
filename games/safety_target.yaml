# Two objectives: the most profit that meets a target for safety.
#
# At beta 1, profit alone gives a mean safety of 0.66. The target of 2 binds, and a unit of safety
# is then worth 0.75 of profit. Try `maximin: true` or `weights: [0.75, 0.25]` in its place.
title: Profit under a safety target
parameters: {target: 2}
players:
  Plant: [fast, steady, careful]
payoffs:
  Plant: [3, 2, 0]
objectives:
  tables: {safety: [0, 2, 4]}
  at_least: {safety: target}
