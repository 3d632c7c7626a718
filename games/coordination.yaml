# The simplest bifurcation: random play loses its stability at beta = 2.
#
# Fifty-fifty is an equilibrium at every beta. Above 2 there are two more, in which both drivers
# lean to the left or both to the right.
title: Pure coordination
players:
  Row: [left, right]
  Column: [left, right]
payoffs:
  Row: Row == Column
  Column: Row == Column
