# Risk aversion turns hunters from the stag to the hare.
#
# The stag pays well, but only if both go. With aversion 0, annealing selects it. With 0.2, the
# doubt about the other hunter is enough to select the hare.
title: Stag hunt with risk aversion
parameters: {aversion: 0.2}
players:
  Row: [stag, hare]
  Column: [stag, hare]
payoffs:
  - [[7, 7], [0, 3]]
  - [[3, 0], [3, 3]]
risk: {kind: action-variance, weight: aversion}
