# For optimize: pack the most value within a limit on weight.
#
# The best load is worth 26: the stove, the rope and the camera.
title: Knapsack
parameters: {capacity: 10}
variables:
  tent: [0, 1]
  stove: [0, 1]
  rope: [0, 1]
  camera: [0, 1]
  books: [0, 1]
maximize: 13 * tent + 10 * stove + 7 * rope + 9 * camera + 4 * books
constraints:
  - 7 * tent + 4 * stove + 3 * rope + 3 * camera + 2 * books <= capacity
