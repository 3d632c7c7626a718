import numpy as np
import pytest

from pdgame import Game, example


@pytest.fixture
def games():
    """Three small games, each with its first-action probabilities at β = 10."""
    ring = [0.2664748, 0.2683760, 0.2740124, 0.2911481, 0.3468809, 0.5506291]
    pennies = Game.from_arrays([[1, 0], [0, 1 / 3]], [[0, 1], [1, 0]])
    return {
        "pennies": (pennies, np.array([0.5509224, 0.2653299])),
        "shapley": (example("shapley"), np.full(2, 1 / 3)),
        "ring": (example("fashion_ring"), np.array(ring)),
    }
