import networkx
import numpy as np
import pygambit
import pytest
from reference import random_game, residual, symmetric
from scipy.optimize import brentq, minimize_scalar
from scipy.special import expit, logit

import pdgame
from pdgame.core.deadline import NO_DEADLINE
from pdgame.equilibrium.branches.search import equilibria_at
from pdgame.equilibrium.pure import pure_equilibria
from pdgame.gambit.convert import flat_profile, gambit_table

STAG_HUNT = symmetric([[4, 0], [3, 2]])


def first_actions(results):
    return sorted(result.profile[0][0] for result in results)


def stag_roots(beta):
    def gap(p):
        return p - expit(beta * (3 * p - 2))

    return [brentq(gap, *ends, xtol=1e-14) for ends in ((0, 0.4), (0.4, 0.88), (0.88, 1))]


def test_coordination_forks_into_two_stable_equilibria():
    game = symmetric(np.eye(2))
    high = brentq(lambda p: p - expit(3 * (2 * p - 1)), 0.6, 1)
    found = pdgame.branches(game, 3)
    assert first_actions(found) == pytest.approx([1 - high, 0.5, high], abs=1e-10)
    kinds = [(result.branch, result.stable) for result in found]
    assert kinds == [("principal", False), ("other", True), ("other", True)]
    assert [len(pdgame.branches(game, beta)) for beta in (0, 1.99, 2.01, 1e12)] == [1, 1, 3, 3]


def test_stag_lies_on_a_detached_branch_that_is_born_at_a_fold():
    diagram = pdgame.branches(STAG_HUNT)
    principal, detached = diagram.branches
    birth = minimize_scalar(lambda p: logit(p) / (3 * p - 2), bounds=(0.7, 0.999)).fun
    assert first_actions(principal.ends) == pytest.approx([0], abs=1e-7)
    assert first_actions(detached.ends) == pytest.approx([2 / 3, 1], abs=1e-7)
    assert detached.events == (("fold", pytest.approx(birth, rel=1e-5)),)
    assert first_actions(diagram.at(4)) == pytest.approx(stag_roots(4), abs=1e-10)
    assert max(residual(node) for node in detached.checked_nodes() if node.beta < 1e3) < 1e-10


def test_a_double_bifurcation_gives_all_its_branches():
    diagram = pdgame.branches(symmetric(np.eye(3)))
    assert (len(diagram.branches), len(diagram.nash)) == (4, 7)  # One for each support.
    for branch in diagram.branches:
        assert ("bifurcation", pytest.approx(3, rel=1e-3)) in branch.events


@pytest.mark.parametrize("seed", range(6))
def test_the_ends_are_the_equilibria_that_gambit_enumerates(seed):
    game = random_game(seed, 3, 4)
    listed = pygambit.nash.enummixed_solve(gambit_table(game.to_arrays())).equilibria
    ends = np.array([end.profile.flat for end in pdgame.branches(game).nash])
    assert len(ends) == len(listed)
    assert max(np.abs(ends - flat_profile(q)).max(axis=1).min() for q in listed) < 1e-5


def test_each_player_may_have_its_own_beta():
    found = pdgame.branches(STAG_HUNT, {"1": 4, "2": 9})
    assert (len(found), max(map(residual, found)) < 1e-10) == (3, True)


def test_a_symmetric_game_has_its_symmetric_branches():
    game = pdgame.Game.symmetric(2, {"stag": "4 * stag", "hare": "2 + stag"})
    assert first_actions(pdgame.branches(game, 4)) == pytest.approx(stag_roots(4), abs=1e-10)


@pytest.mark.parametrize("update", ["newton", "serial"])
def test_play_settles_on_its_own_side_of_the_unstable_equilibrium(update):
    low, middle, high = stag_roots(4)
    for start, expected in ((middle - 0.01, low), (middle + 0.01, high), (1, high)):
        result = pdgame.solve(STAG_HUNT, 4, start=[[start, 1 - start]] * 2, update=update)
        assert result.profile[0][0] == pytest.approx(expected, abs=1e-9)


def test_play_spirals_into_a_competitive_equilibrium():
    game = pdgame.Game.from_arrays([[9, 0], [0, 1]], [[0, 1], [1, 0]])
    settled = pdgame.solve(game, 20, start=[[1, 0], [1, 0]])
    assert settled.profile.flat == pytest.approx(pdgame.solve(game, 20).profile.flat, abs=1e-10)


def test_play_that_cycles_is_an_error():
    beats = np.roll(np.eye(3), 1, axis=0)
    shapley = pdgame.Game.from_arrays(beats, beats.T)
    with pytest.raises(pdgame.ConvergenceError, match="does not settle"):
        pdgame.solve(shapley, 20, start=[[1, 0, 0], [0, 1, 0]])


def test_what_cannot_be_searched_is_refused():
    with pytest.raises(pdgame.InputError, match="at most 300 actions"):
        pdgame.branches(random_game(0, 301))
    with pytest.raises(pdgame.InputError, match="needs a β"):
        pdgame.solve(STAG_HUNT, start=[[1, 0], [1, 0]])


def test_every_strict_equilibrium_ends_a_branch_and_a_cap_is_reported():
    effort = np.arange(46.0)
    diagram = pdgame.branches(symmetric(np.minimum.outer(effort, effort) - effort[:, None] / 4))
    ends = [end.profile[0] for branch in diagram.branches for end in branch.ends]
    assert {q.argmax() for q in ends if q.max() > 0.999} == set(range(46))
    assert diagram.caps == ("Only the 2,000 smallest mixed supports were tried.",)
    assert not pdgame.branches(STAG_HUNT).is_cut_short


def test_a_weak_equilibrium_that_ends_no_branch_is_listed():
    assert first_actions(pdgame.branches(symmetric([[1, 0], [0, 0]])).nash) == pytest.approx([0, 1])


@pytest.mark.parametrize(
    "game",
    [
        *(random_game(seed, 3, 2, 3, levels=3) for seed in range(4)),
        pdgame.Game.network(networkx.petersen_graph(), {"buy": 0.6, "borrow": "buy > 0"}),
        pdgame.Game.network(networkx.wheel_graph(7), [[0, 3, 1], [1, 2, 0], [2, 0, 1]]),
    ],
)
def test_the_pure_equilibria_are_those_of_enumeration(game):
    tables = game.to_arrays()
    best = [table == table.max(axis=i, keepdims=True) for i, table in enumerate(tables)]
    found = pure_equilibria(game.payoffs, 1000)
    assert sorted(map(list, found.profiles)) == np.argwhere(np.all(best, axis=0)).tolist()
    assert found.is_complete
    assert not found.profiles or not pure_equilibria(game.payoffs, len(found.profiles) - 1)[1]


def test_a_branch_too_long_to_follow_does_not_stop_the_search():
    claims = np.arange(30.0)
    game = symmetric(np.minimum.outer(claims, claims) + 2 * np.sign(claims - claims[:, None]))
    found, caps = equilibria_at(game, 0.1, 0, NO_DEADLINE)
    assert (len(found), residual(found[0]) < 1e-10) == (1, True)
    assert "could not be followed to the end" in caps[-1]
