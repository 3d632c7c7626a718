# For optimize and sample: five spins in a ring, each unlike the next.
#
# The ring is odd, so one pair must agree. Ten states share the lowest energy, -3.
title: Frustrated ring
parameters: {coupling: 1}
variables: {a: [-1, 1], b: [-1, 1], c: [-1, 1], d: [-1, 1], e: [-1, 1]}
minimize: coupling * (a * b + b * c + c * d + d * e + e * a)
