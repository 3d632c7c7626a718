# A dominant action: the more rational the players, the worse off they are.
#
# Defecting pays more whatever the other does, so cooperation fades as beta rises, and each
# player's payoff falls from 4.75 under random play to 2 at the Nash limit.
title: Prisoner's dilemma
players:
  Row: [cooperate, defect]
  Column: [cooperate, defect]
payoffs:                # one level of nesting per player, then one payoff per player
  - [[7, 7], [0, 10]]
  - [[10, 0], [2, 2]]
