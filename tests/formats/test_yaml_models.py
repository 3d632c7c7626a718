"""Models that change a player's response, from files. Reference values are to six decimals."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from pdgame import Game, InputError, example, load, save, solve, with_models
from pdgame.formats.games.yaml.reader import read_yaml

ONE = "players: {P: [a, b, c]}\npayoffs: {P: [2, 1, 0]}\n"
M = "players: {R: [a, b], C: [a, b]}\npayoffs: {R: [[4, 0], [0, 1]], C: [[0, 1], [1, 0]]}\n"
LOTTERY = """
parameters: {shift: 0}
players: {P: [safe, risky], Coin: [0, 3]}
payoffs: {P: 'shift + (1 if P == "safe" else Coin)', Coin: 0}
"""
PLANT = "players: {P: [a, b, c]}\npayoffs: {P: [3, 2, 0]}\nobjectives:\n  tables: {f: [0, 2, 4]}\n"
CROWD = "symmetric: {players: 4, payoffs: {go: 3 - 2 * go, stay: stay / 2}}\n"
RING = (
    "network: {edges: {ring: 4}, actions: [0, 1], payoffs: [[[4, 4], [0, 3]], [[3, 0], [2, 2]]]}\n"
)
COUNTED = "network: {edges: [[A, B], [B, C]], payoffs: {buy: 0.6, borrow: buy > 0}}\n"
TERMS = """
players: {A: 0..1, B: 0..2, C: 0..1}
terms:
  - {between: [B, A], payoffs: {A: A * B - A, B: B * (1 - A)}}
  - {between: [B, C], payoffs: {B: B * C / 2, C: C - B * C}}
"""


def close(expected):
    return pytest.approx(expected, abs=2e-6)


@pytest.mark.parametrize(
    ("kind", "weight", "risky", "shifted"),
    [
        ("variance", 0, 0.731059, 0.731059),
        ("variance", 0.2, 0.526290, 0.526290),
        ("action-variance", 0.2, 0.524979, 0.524979),
        ("exponential", 0.4, 0.537262, 0.537262),
        ("quadratic", 0.2, 0.401312, 0.012128),
    ],
)
def test_only_quadratic_risk_minds_a_shift(kind, weight, risky, shifted):
    game = read_yaml(f"{LOTTERY}risk: {{kind: {kind}, weight: {weight}, for: [P]}}")
    assert solve(game, 2).profile[0][1] == close(risky)
    assert solve(game.at(shift=10), 2).profile[0][1] == close(shifted)


def test_quadratic_risk_says_when_more_is_worse():
    game = read_yaml(LOTTERY + "risk: {kind: quadratic, weight: 0.1}")
    assert game.notes == ()
    assert "more payoff is worse for 'P'" in game.at(shift=10).notes[0]


@pytest.mark.parametrize(
    ("rule", "play", "multiplier"),
    [
        ("weights: [0.75, 0.25]", [0.484190, 0.377087, 0.138723], None),
        ("weights: {f: 1/4, payoff: 3/4}", [0.484190, 0.377087, 0.138723], None),
        ("at_least: {f: 2}", [0.274069, 0.451863, 0.274069], 0.75),
        ("maximin: true", [0.341722, 0.401987, 0.256291], 0.612526),
        ("maximin: [payoff, f]", [0.341722, 0.401987, 0.256291], 0.612526),
    ],
)
def test_objectives(rule, play, multiplier):
    result = solve(read_yaml(f"{PLANT}  {rule}"), 1)
    assert result.profile[0] == close(play)
    if multiplier:
        assert result.modelled.multipliers[0][0] == close(multiplier)
    if "maximin" in rule:
        assert result.modelled.objectives[0] == close([1.829139, 1.829139])


@pytest.mark.parametrize(
    ("key", "play"),
    [
        ("entropy: {tsallis: 0.5}", [0.695504, 0.206783, 0.097712]),
        ("entropy: {tsallis: 1}", [0.665241, 0.244728, 0.090031]),
        ("entropy: {tsallis: 1.5}", [0.709820, 0.259259, 0.030920]),
        ("entropy: {tsallis: 2}", [0.75, 0.25, 0]),
        ("prior: [0.2, 0.3, 0.5]", [0.529056, 0.291944, 0.179000]),
        ("prior: {P: [2, 3, 5]}", [0.529056, 0.291944, 0.179000]),
        ("prior: {c: 5, b: 3, a: 2}", [0.529056, 0.291944, 0.179000]),
        ('prior: 2 + (own == "b") + 3 * (P == "c")', [0.529056, 0.291944, 0.179000]),
        ("prior: [{weights: [2, 3, 5], for: P}]", [0.529056, 0.291944, 0.179000]),
    ],
)
def test_entropies_and_priors(key, play):
    assert solve(read_yaml(ONE + key), 1).profile[0] == close(play)


@pytest.mark.parametrize(("alpha", "first"), [(2, [19 / 26, 5 / 13]), (0.5, [0.727404, 0.348564])])
def test_tsallis_in_a_game(alpha, first):
    assert solve(read_yaml(f"{M}entropy: {{tsallis: {alpha}}}"), 1).profile.flat[::2] == close(
        first
    )


@pytest.mark.parametrize(
    ("cost", "beta"),
    [
        ("per_nat: 0.5", 2),
        ("budget: 0.5", 1.557839),
        ("quadratic: 1", 1.286409),
        ("per_beta: 0.1", 2.427271),
    ],
)
def test_a_cost_sets_beta(cost, beta):
    result = solve(read_yaml(f"{ONE}cost: {{{cost}}}"))
    assert result.modelled.betas == close([beta])
    if "quadratic" in cost:
        assert result.profile[0] == close([0.739327, 0.204247, 0.056426])
    if "per_nat" in cost:
        assert result.modelled.efforts == close([0.657555])
        assert [2, 1, 0] - 0.5 * np.log(3 * result.profile[0]) == close([1.522160] * 3)


def test_costs_in_a_game():
    result = solve(example("costly_thought"))
    assert result.profile.flat[::2] == close([0.695534, 0.225956])
    assert result.modelled.betas == close([6.365667, 3.148532])


def test_players_differ_by_entries_and_by_list_parameters():
    text = "parameters: {c: [1, 2]}\ncost: [{budget: 0.1, for: R}, {per_nat: 2 * c}]"
    game = pickle.loads(pickle.dumps(read_yaml(M + text)))
    assert [b.cost for b in game.models.behaviours] == [("budget", 0.1), ("per_nat", 4)]
    assert game.at(c=3).models.behaviours[1].cost == ("per_nat", 6)


@pytest.mark.parametrize("key", ["risk: {weight: 0}", "entropy: {tsallis: 1}", "prior: [2, 2]"])
def test_a_neutral_setting_leaves_a_plain_game(key):
    assert read_yaml(M + key).models is None


@pytest.mark.parametrize("text", [CROWD, RING, COUNTED, TERMS])
@pytest.mark.parametrize("kind", ["action-variance", "quadratic"])
def test_risk_in_a_structured_game_is_risk_in_its_table(text, kind):
    table = with_models(read_yaml(text).expand(), risk={"kind": kind, "weight": 0.05})
    game = read_yaml(f"{text}risk: {{kind: {kind}, weight: 0.05}}")
    expected = solve(table, 0.4).profile[0]
    assert solve(game, 0.4).profile[0] == close(expected)
    assert solve(game.expand(), 0.4).profile[0] == close(expected)


@pytest.mark.parametrize(
    ("text", "formula", "own"),
    [
        (CROWD, "{go: stay, stay: 0}", lambda x: (x[0] == 0) * (x[1] + x[2] + x[3])),
        (COUNTED, "{buy: 0, borrow: buy}", lambda x: x[0] * (x[1] == 0)),
        (RING, "own * other", lambda x: x[0] * (x[1] + x[3])),
        (TERMS, "own - 2 * C", lambda x: x[0] - 2 * x[2]),
    ],
)
def test_objectives_in_structured_games(text, formula, own):
    key = f"objectives: {{tables: {{f: {formula}}}, "
    table = read_yaml(text + key + "weights: [0, 1]}").to_arrays()[0]
    assert (table == own(np.indices(table.shape))).all()
    further = read_yaml(text + key + "maximin: true}").expand().models.objectives[0]
    assert (further.numbers[: table.size] == table.ravel()).all()


@pytest.mark.parametrize(
    "text",
    [
        M + "risk: {kind: exponential, weight: 0.3}",
        M + "cost: {per_beta: 0.01, for: R}",
        M + "cost: {quadratic: 1, for: R}",
        PLANT + "  at_least: {f: 2}",
    ],
)
def test_scaling_payoffs_does_what_scaling_beta_does(text):
    game = read_yaml(text)
    scaled = game.scaled([3.0] * len(game.players))
    assert solve(scaled, 0.5).profile.flat == close(solve(game, 1.5).profile.flat)


def test_python_takes_the_same_keys_and_keeps_the_family():
    game = with_models(read_yaml(LOTTERY), risk={"weight": "shift / 10"}, prior=np.array([1, 3]))
    behaviour = pickle.loads(pickle.dumps(game)).at(shift=2).models.behaviours[0]
    assert behaviour.risk == ("action-variance", 0.2)
    assert np.exp(behaviour.log_prior) == close([1, 3])
    with pytest.raises(InputError, match=r"^unknown key 'rsk'.*Did you mean 'risk'"):
        with_models(game, rsk={"weight": 1})


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("risk: 0.2", "'risk' must be a mapping"),
        ("risk: {kind: bold, weight: 1}", "the kind of risk must be variance or"),
        ("risk: {weight: w}", "the name 'w' is unknown"),
        ("risk: {weight: 1/0}", "must be finite"),
        ("risk: {weight: 1, for: [X]}", "there is no player 'X'"),
        ("risk: [{weight: 1}, {weight: 2}]", "two entries of 'risk' are for everyone"),
        ("cost: [{budget: 1, for: R}, {budget: 2, for: R}]", "'R' has two entries"),
        ("cost: {budget: 1, per_nat: 1}", "exactly one of"),
        ("entropy: {tsallis: 0}", "tsallis must be above 0"),
        ("prior: [1, 0]", "gives 'b' the weight 0"),
        ("prior: [1, 2, 3]", "must have 2 weights"),
        ("cost: {budget: 1}\nentropy: {tsallis: 2}", "tsallis and cost do not go together"),
        ("objectives: {tables: {f: 1}, maximin: [f, g]}", "there is no objective 'g'"),
        ("objectives: {tables: {payoff: 1}, maximin: true}", "different names"),
        ("objectives: {tables: {f: 1}, weights: {f: 1}}", "'payoff' is missing"),
        ("counting: poisson", "describes 'counts'"),
    ],
)
def test_errors_name_the_line_and_the_cause(key, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        read_yaml(M + key)


def test_risk_over_too_many_neighbours_is_refused():
    star = Game.network([[0, j] for j in range(1, 40)], np.eye(2))
    with pytest.raises(InputError, match=r"its 39 neighbours.*'for'"):
        with_models(star, risk={"weight": 1})


def test_saving_never_drops_a_model_silently(tmp_path):
    with pytest.raises(InputError, match="losing its models 'risk'"):
        save(example("cautious_hunters"), tmp_path / "a.nfg")
    assert not list(tmp_path.iterdir())
    game = example("prisoners_contract")
    assert "'contract' written into" in save(game, tmp_path / "a.nfg")[0]
    assert (load(tmp_path / "a.nfg").to_arrays() == game.to_arrays()).all()


def test_a_plain_file_imports_no_model():
    code = "import pdgame, sys; pdgame.example('prisoners'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {
        "pdgame.formats.games.yaml.player_models.apply",
        "pdgame.game.player_models.behaviour",
    } & set(modules)


def test_the_examples_do_what_they_say():
    hunt = example("cautious_hunters")
    assert solve(hunt.at(aversion=0)).profile[0] == close([1, 0])
    assert solve(hunt).profile[0] == close([0, 1])
    assert solve(example("sparse_choice"), 1).profile[0] == close([0.75, 0.25, 0])
    assert [solve(example("habit"), beta).profile[0][0] for beta in (0, 30)] == close([0.6, 1])
    plant = example("safety_target")
    assert round(solve(plant.at(target=0), 1).profile[0] @ [0, 2, 4], 2) == 0.66
    assert solve(plant, 1).modelled.multipliers[0] == close([0.75])
