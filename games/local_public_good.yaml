# Who buys the tool that neighbours can borrow? Those with the fewest neighbours.
#
# A player gets 1 if it or any neighbour buys. At the Nash limit the hubs, Ann and Eve, borrow, and
# everyone else buys: the outcome with the most buyers that is an equilibrium.
title: Local public good
parameters: {cost: 0.4}
network:
  edges: [[Ann, Bo], [Ann, Cy], [Ann, Di], [Ann, Eve], [Eve, Flo], [Eve, Gus]]
  payoffs:                              # an action's name counts the neighbours who choose it
    buy: 1 - cost
    borrow: 1 if buy > 0 else 0
