# Bathers who want to be near the kiosk, but not near each other (for meanfield)
title: A crowded beach
beta: 10
parameters: {kiosk: 0.3, crowding: 2}
variables: {x: {range: [0, 1], points: 201, bounded: true}}
payoff: -abs(x - kiosk)
kernel: -crowding * exp(-((x - other_x) / 0.1)**2)
