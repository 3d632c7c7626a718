# Two firms choose how many staff to hire.
#
# Each worker brings in 8 less the total that both firms hire, and costs the wage. At beta 0.5 a
# firm has 2.01 on average, or 1.57 with `counting: poisson`. Write `mean: 1` in place of the
# potential to find the wage at which a firm hires one: 5.35.
title: Firms that choose their staff
parameters: {wage: 2}
players: [A, B]
counts:
  staff: {max: 10, potential: -wage}
counting: plain
payoffs: staff * (8 - staff - others_staff)
