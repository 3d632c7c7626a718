# A position wins more agreement if it allows for how it will move opinions.
#
# For pdgame steer. People are drawn to a position that they agree with, and pushed from one that
# they do not. The principal sees 50 of them a round. For other people, try --set population=1.
title: Polarised population
model: polarised
parameters: {people: 1000, dimensions: 20, memory: 0.4, pull: 0.5, population: 0}
radius: 1
method: all
rounds: 8000
step: 0.005
batch: 50
derivative-free: {step: 0.002, probe: 0.5}
