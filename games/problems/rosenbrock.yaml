# For optimize: a curved valley with its lowest point at (1, 1).
title: Rosenbrock's valley
parameters: {steepness: 100}
variables:
  x: {range: [-5, 5]}
  y: {range: [-5, 5]}
minimize: (1 - x)**2 + steepness * (y - x**2)**2
