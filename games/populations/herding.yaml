# Agents who gain by taking the same side, with two optima (for meanfield)
# The mean solves m = tanh(beta (m + bias)). Above beta = 1, the even split is no optimum.
title: Herding
beta: 2
parameters: {bias: 0}
variables: {side: [-1, 1]}
payoff: bias*side
features: {s: side}
interaction: s**2/2
