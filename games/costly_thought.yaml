# Players who pay to think, so that each one's beta is a result.
#
# Solve it without --beta. Effort costs price times its square. Row has more at stake, and comes
# to a beta of 6.37 against Column's 3.15.
title: Pennies with a cost of computation
parameters: {price: 1}
players:
  Row: [heads, tails]
  Column: [heads, tails]
payoffs:
  - [[4, 0], [0, 1]]
  - [[0, 1], [1, 0]]
cost: {quadratic: price}
