# Semi-coordinates: independent moves that give a correlated outcome.
#
# Column may choose a venue, or go wherever Row goes. At beta 2 they meet 89% of the time. Both
# are at the football 5% of the time: independent trips at the same rates would give 1%.
title: Battle of the sexes with an offer to follow
players:
  Row: [opera, football]
  Column: [opera, football]
payoffs:
  - [[2, 1], [0, 0]]
  - [[0, 0], [1, 2]]
coordinates:
  moves:
    reply: {owner: Column, actions: [opera, football, follow]}
  outcome:
    Column: Row if reply == "follow" else reply
