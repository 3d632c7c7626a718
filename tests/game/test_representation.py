"""Any joint distribution is a product of coordinates."""

import numpy as np
import pytest

from pdgame import InputError, represent


@pytest.mark.parametrize("shape", [(3,), (2, 3), (3, 2, 4)])
def test_the_product_gives_the_joint_distribution_back(shape):
    joint = np.random.default_rng(0).random(shape)
    joint[0] = 0  # The coordinates after this value are never reached.
    joint /= joint.sum()
    product = represent(joint)
    assert product.outcomes.distribution(product.profile) == pytest.approx(joint, abs=1e-15)
    assert [q.sum() for q in product.profile] == pytest.approx([1] * len(product.paths))


@pytest.mark.parametrize("joint", [1, [], [0.5, 0.6], [2, -1], [np.nan], [[1], [0, 0]]])
def test_only_a_distribution_is_represented(joint):
    with pytest.raises(InputError, match="a joint distribution must be"):
        represent(joint)
