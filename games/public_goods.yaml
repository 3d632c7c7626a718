# Noise looks like generosity, and more so where giving costs less.
#
# Each of three players keeps what it does not give out of 10, and earns its `share` of all that is
# given. With a share below 1 the Nash limit is to give nothing. At a finite beta everyone gives,
# and c, with the highest share, gives most.
title: Public goods
parameters:
  share: [0.4, 0.5, 0.8]                # one value for each player
players: {a: 0..10, b: 0..10, c: 0..10}
payoffs:
  a: 10 - a + share * (a + b + c)
  b: 10 - b + share * (a + b + c)
  c: 10 - c + share * (a + b + c)
