# Symmetric play turns unstable, and one driver has to give way.
#
# At a low beta both drivers play alike. Past a bifurcation that play is unstable, and two branches
# lead to the pure equilibria, in which exactly one of them swerves.
title: Chicken
parameters: {crash: 10}
players:
  Row: [swerve, straight]
  Column: [swerve, straight]
payoffs:
  - [[0, 0], [-1, 1]]
  - [[1, -1], [-crash, -crash]]
