# For optimize and sample: nine spins on a grid.
#
#   a b c      Neighbours lower the energy by agreeing, and a weak field favours +1.
#   d e f      At --beta 0.2 the spins are almost independent. At --beta 0.6 there are two modes,
#   g h i      mostly +1 and mostly -1, and --method mean-field sees only the first.
title: Ising grid
parameters: {coupling: 1, field: 0.1}
variables:
  a: [-1, 1]
  b: [-1, 1]
  c: [-1, 1]
  d: [-1, 1]
  e: [-1, 1]
  f: [-1, 1]
  g: [-1, 1]
  h: [-1, 1]
  i: [-1, 1]
minimize:
  - -coupling * (a*b + b*c + d*e + e*f + g*h + h*i)
  - -coupling * (a*d + d*g + b*e + e*h + c*f + f*i)
  - -field * (a + b + c + d + e + f + g + h + i)
