# Quantities on a grid: play narrows to the textbook equilibrium.
#
# Two firms sell at the price 1 - a - b. As beta rises, each output gathers at (1 - cost) / 3,
# which is 0.3. Profits are small numbers, so it takes a beta in the hundreds to see it.
title: Cournot duopoly
parameters: {cost: 0.1}
players:
  a: 0..1 step 0.05
  b: 0..1 step 0.05
payoffs:
  a: a * (max(1 - a - b, 0) - cost)
  b: b * (max(1 - a - b, 0) - cost)
