# The best toll for imperfect drivers is higher than the textbook's.
#
# For pdgame steer. One route takes 1, and the other 1.5 times its share of the traffic, plus the
# toll. The textbook toll is 1/2, but at beta = 4 the best is 1/2 + ln(2)/4 = 0.6732868. The vanilla
# method never leaves 0, since a toll is only a transfer. Try --method all, or --objective revenue.
title: Toll on two routes
model: toll
parameters: {beta: 4, damping: 0.3, congestion: 1.5, detour: 1}
objective: welfare                      # or revenue, or a formula of those, share and toll
range: 0..2
start: 0
rounds: 2000
step: 0.5
derivative-free: {step: 0.05, probe: 0.1}
