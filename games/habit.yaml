# A prior: habit breaks the tie between two conventions.
#
# Both sides of the road pay the same. At beta 0 drivers follow habit, and keep left 60% of the
# time. As beta rises, everyone does.
title: Driving by habit
parameters: {habit: 0.6}
symmetric:
  players: 10
  payoffs: {left: left / degree, right: right / degree}
prior: {left: habit, right: 1 - habit}
