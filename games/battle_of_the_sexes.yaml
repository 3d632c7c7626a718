# A bifurcation: neither way of meeting is favoured, so the path forks.
#
# The game is the same when the players and the events are both swapped. Play starts out with that
# symmetry, and at a bifurcation two branches leave it, one for each pure equilibrium.
title: Battle of the sexes
players:
  Row: [opera, football]
  Column: [opera, football]
payoffs:
  - [[3, 2], [0, 0]]
  - [[0, 0], [2, 3]]
