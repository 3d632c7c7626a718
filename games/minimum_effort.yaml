# A fold: the path turns back in beta, so play jumps as rationality rises.
#
# Everyone earns the least effort in the team, and pays for their own. Any common effort is a Nash
# equilibrium. The path folds near beta = 3.4, and ends with everyone at 4.
title: Minimum effort
parameters: {cost: 0.3}
players: {a: 1..5, b: 1..5, c: 1..5}
payoffs:
  a: min(a, b, c) - cost * a
  b: min(a, b, c) - cost * b
  c: min(a, b, c) - cost * c
