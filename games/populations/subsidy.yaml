# A small budget does more good if it goes to those who are nearly persuaded.
#
# For pdgame steer. Each of 10,000 players on a grid gains from adopting as its neighbours do, at a
# cost of its own. The principal offers each a subsidy, and the offers sum to at most 0.1 a player.
# Try --objective adopt for the most adopters, or --set side=20.
title: Subsidies for adoption
game:                                   # or the name of a game file
  parameters: {side: 100, benefit: 1.8, cost: 1, subsidy: 0}
  network:
    edges: {torus: [side, side]}
    payoffs:
      adopt: benefit * adopt / degree - cost + subsidy
      wait: 0
vary: {cost: 0..2.5}                    # spread evenly over the players, in a fixed shuffle
beta: 2
controls:
  subsidy: {range: 0..1, each: true}
budget: 0.1 * players
objective: welfare
