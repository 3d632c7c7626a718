# A duopoly in which one firm commits to its quantity first.
#
# The price is 12 less the total. Moving at once, each firm would make 4. Here the follower sees
# the leader's quantity, and at beta 2 the likeliest outcome is the textbook one: 6 and 3.
title: Stackelberg duopoly
parameters: {demand: 12}
players:
  Leader: 0..12
  Follower: 0..12
payoffs:
  Leader: Leader * (demand - Leader - Follower)
  Follower: Follower * (demand - Leader - Follower)
leader: Leader
