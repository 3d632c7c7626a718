# A wide one-layer network learns cos 2πz (for meanfield)
# For your own data, replace the network by {data: houses.csv, target: price}, and remove beta.
title: Learning cos 2πz
beta: 20
network:
  inputs: {z: {range: [0, 1], points: 32}}
  target: cos(2*pi*z)
  prior_sd: 5
  standardise: false
