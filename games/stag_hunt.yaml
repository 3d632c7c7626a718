# Two strict equilibria: annealing picks the safe one, not the better one.
#
# Both would rather hunt the stag together, but the hare pays more against a random partner, and
# the path ends there. With --set stag=7 the stag is the better gamble too, and is picked.
title: Stag hunt
parameters: {stag: 4}
players:
  Row: [stag, hare]
  Column: [stag, hare]
payoffs:
  - [[stag, stag], [0, 3]]
  - [[3, 0], [3, 3]]
