# A better technology spreads over a network only if it is also the safer bet.
#
# Each player on a grid plays this game with its four neighbours. Adopting together is best for
# both, but pays nothing alone. With a benefit of 4 everyone ends up waiting. Above 5, adopting is
# the better reply to a coin toss, and everyone adopts. Try --set benefit=6, or --set side=1000.
title: Technology adoption
parameters: {benefit: 4, side: 10}
network:
  edges: {torus: [side, side]}          # or the name of an edge list, such as friends.csv
  actions: [adopt, wait]
  payoffs:
    - [[benefit, benefit], [0, 3]]
    - [[3, 0], [2, 2]]
