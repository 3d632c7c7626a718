"""The parts of a game, from graphs, arrays and other Python values."""
