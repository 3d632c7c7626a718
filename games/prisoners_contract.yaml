# A contract that rescues the prisoner's dilemma.
#
# Each player may also sign: cooperate if both sign, and defect if not. A signer cannot be
# exploited. At beta 1 both cooperate 98% of the time, against 1% without the contract.
title: Prisoner's dilemma with a contract
players:
  Row: [cooperate, defect]
  Column: [cooperate, defect]
payoffs:
  - [[7, 7], [0, 10]]
  - [[10, 0], [2, 2]]
contract: {parties: [Row, Column], outcome: cooperate, fallback: defect}
