# A cycle with a bonus for rock: it is paper that gets played more.
#
# Rock wins `bonus` against scissors, and every other win is worth 1. Nearly random players favour
# rock, but the Nash limit is 1/4 rock, 1/2 paper and 1/4 scissors. With --set bonus=1 this is the
# usual game, and play is uniform at every beta.
title: Rock, paper, scissors
parameters: {bonus: 2}
players:
  Row: [rock, paper, scissors]
  Column: [rock, paper, scissors]
payoffs:
  - [[0, 0], [-1, 1], [bonus, -bonus]]
  - [[1, -1], [0, 0], [-1, 1]]
  - [[-bonus, bonus], [1, -1], [0, 0]]
