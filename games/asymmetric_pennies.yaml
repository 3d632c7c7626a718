# A player's own prize moves its play, which Nash equilibrium denies.
#
# At the Nash limit Row plays heads half the time whatever the prize, and Column plays heads with
# probability 1 / (prize + 1). At a finite beta Row leans towards the prize: try --beta 1.
title: Asymmetric matching pennies
parameters: {prize: 9}
players:
  Row: [heads, tails]
  Column: [heads, tails]
payoffs:
  Row: [[prize, 0], [0, 1]]
  Column: [[0, 1], [1, 0]]
