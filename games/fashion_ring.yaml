# Five players copy the one before them, and a sixth rebels: learners may chase round for ever.
#
# Try pdgame learn with --scope individual, and then with --scope local.
title: Fashion ring
players:
  Rebel: [long, short]
  B: [long, short]
  C: [long, short]
  D: [long, short]
  E: [long, short]
  F: [long, short]
terms:
  - {player: Rebel, over: [Rebel, F], table: [[0, 1], [1, 0]]}
  - {player: B, over: [B, Rebel], table: [[1, 0], [0, 0.5]]}
  - {player: C, over: [C, B], table: [[1, 0], [0, 0.5]]}
  - {player: D, over: [D, C], table: [[1, 0], [0, 0.5]]}
  - {player: E, over: [E, D], table: [[1, 0], [0, 0.5]]}
  - {player: F, over: [F, E], table: [[1, 0], [0, 0.5]]}
