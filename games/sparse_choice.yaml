# Tsallis entropy: poor actions are never played.
#
# At beta 1 with alpha 2, play is (0.75, 0.25, 0). With alpha 1, the logit player takes the worst
# action 9% of the time.
title: A choice under Tsallis entropy
parameters: {alpha: 2}
players:
  Shopper: [best, fair, poor]
payoffs:
  Shopper: [2, 1, 0]
entropy: {tsallis: alpha}
