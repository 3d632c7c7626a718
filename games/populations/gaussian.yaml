# A population that dislikes its own mean, with a normal optimum (for meanfield)
# With D = 1 + beta (q + a), the optimum has mean beta b / D and variance 1 / (1 + beta q).
title: Gaussian population
beta: 2
parameters: {b: 2, q: 1, a: 3}
variables: {x: {range: [-8, 8], points: 801}}
prior_potential: x**2/2
payoff: b*x - q*x**2/2
features: {s: x}
interaction: -a*s**2/2
