# Prices that ignore how a user responds end up worse than equal prices.
#
# For pdgame steer. A user chooses among 100 items by habit, price and taste, and item i has the
# taste weight i. The objective is revenue plus 0.1 times minus the entropy of the choices, so a
# negative concentration rewards diversity. Its best value is 2.0775640.
title: Recommender
model: recommender
parameters: {items: 100, habit: 0.2, response: 0.5, thrift: 0.5, concentration: 0.1}
range: 0..5
total: 2.5 * items                      # the prices sum to exactly this
method: all
rounds: 6000
step: 0.5
derivative-free: {step: 0.1, probe: 2}
