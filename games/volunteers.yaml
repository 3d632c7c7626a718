# The more bystanders there are, the likelier it is that nobody helps.
#
# Everyone gets 1 if anyone volunteers, and 0.2 if nobody does, but volunteering has a cost. At the
# Nash limit each of n players volunteers with probability 1 - 0.25^(1/(n - 1)). Nobody does with
# probability 0.06 for n = 2, and 0.25 for a crowd. Try --set n=1000.
title: Volunteer's dilemma
parameters: {n: 6, cost: 0.2}
symmetric:
  players: n
  payoffs:                              # an action's name counts the others who choose it
    volunteer: 1 - cost
    abstain: 1 if volunteer > 0 else 0.2
