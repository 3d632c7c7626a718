import csv
import json
import re

import pytest

from pdgame.formats.games.examples import example_text
from pdgame.formats.populations.mean_field import load_meanfield
from pdgame.mean_field.solve import meanfield
from pdgame.report.plots.meanfield import meanfield_figure
from pdgame.report.plots.style import house_style

GAUSSIAN = """\
beta: 2
variables: {x: {range: [-8, 8], points: 801}}
prior_potential: x**2/2
payoff: 2*x - x**2/2
features: {s: x}
interaction: -1.5*s**2
"""
HOUSES = "street;area;price\n" + "".join(f"s{k};{50 + k},5;{2000 * k}\n" for k in range(20))
NETWORK = "beta: 1\nnetwork: {data: houses.csv, target: price, inputs: [area]}\n"


@pytest.fixture(autouse=True)
def files(folder):
    (folder / "own.yaml").write_text(GAUSSIAN)
    (folder / "data").mkdir()
    (folder / "data" / "houses.csv").write_text(HOUSES)
    (folder / "data" / "net.yaml").write_text(NETWORK)


def test_json_has_the_value_and_moments(run):
    found = json.loads(run("meanfield own.yaml --format json").stdout)
    assert found["value"] == pytest.approx(0.1697913723, abs=1e-9)
    assert [found["mean"]["x"], found["variance"]["x"]] == pytest.approx([4 / 9, 1 / 3], abs=1e-6)


def test_beta_and_parameters_are_overridden(run):
    line = "meanfield - --beta 1 --set b=5 --format json"
    found = json.loads(run(line, example_text("gaussian")).stdout)
    assert [found["mean"]["x"], found["variance"]["x"]] == pytest.approx([1, 0.5], abs=1e-5)


def test_only_a_concave_payoff_is_given_a_gap(run):
    assert "within C of the optimum" in run("meanfield -", example_text("beach")).stdout
    table = " ".join(run("meanfield -", example_text("herding")).stdout.split())
    assert "only a stationary point" in table
    assert "-0.9575" in table


def test_csv_is_the_history_and_the_distribution_is_saved(run, folder):
    done = run("meanfield own.yaml --step 0.1 --format csv --save-distribution m.csv")
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert float(rows[10]["mean:x"]) == pytest.approx(4 / 9 * (1 - 0.7**10))
    nodes = csv.DictReader((folder / "m.csv").read_text().splitlines())
    assert sum(float(n["x"]) * float(n["probability"]) for n in nodes) == pytest.approx(4 / 9)


def test_the_reported_seed_repeats_a_run(run):
    line = "meanfield own.yaml --method particles --particles 100 --steps 3"
    table = run(line, status=3).stdout
    seed = re.search(r"seed\s(\d+)", table)[1]
    assert run(f"{line} --seed {seed}", status=3).stdout == table
    assert "too short" in table


def test_a_network_trains_on_the_csv_beside_its_file(run):
    found = json.loads(run("meanfield data/net.yaml --seed 1 --format json").stdout)
    assert found["value"] is None
    assert found["predictions"] == pytest.approx(range(0, 40_000, 2000), abs=6000)


def test_figures_show_the_evolution_and_the_fit(folder):
    (folder / "cosine.yaml").write_text(example_text("cosine"))
    cosine = load_meanfield("cosine.yaml")
    assert cosine.network.inputs[[0, -1], 0] == pytest.approx([1 / 64, 63 / 64])
    with house_style():
        density, _ = meanfield_figure(meanfield(load_meanfield("own.yaml"))).axes
        fit = meanfield_figure(meanfield(cosine, steps=3, particles=100, seed=1)).axes[-1]
    peaks = [density.lines[k].get_ydata().max() for k in (0, -1)]
    assert peaks == pytest.approx([0.3989, 0.3989 * 3**0.5], abs=1e-3)
    assert fit.get_ylabel() == "cos(2*pi*z)"


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("own.yaml --step 1", 3, "Reduce --step"),
        ("own.yaml --beta x=1", 2, "share one β"),
        ("own.yaml --set b=1", 2, "no parameter 'b'"),
        ("own.yaml --save-distribution own.yaml", 2, "overwrite"),
        ("data/net.yaml -o data/houses.csv", 2, "overwrite"),
        ("data/net.yaml --method grid", 2, "Use --method particles"),
        ("dilemma.yaml", 2, "this is a game"),
        ("cosine.yaml", 2, "pdgame example cosine"),
    ],
)
def test_failures(run, folder, line, status, message):
    assert message in run(f"meanfield {line}", status=status).stderr
    assert (folder / "data" / "houses.csv").read_text() == HOUSES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GAUSSIAN.replace("2*x", "2*y"), "line 4: payoff: .* 'y' is unknown"),
        (GAUSSIAN.replace("*s**2", "*x**2"), "line 6: interaction: .* 'x' is unknown"),
        (GAUSSIAN.replace("payoff", "payof"), "line 4: .* Did you mean 'payoff'"),
        (GAUSSIAN.replace("801", "1e9"), "line 2: .* 100,000"),
        (GAUSSIAN.replace("-8, 8", "8, -8"), "line 2: .* upwards"),
        (GAUSSIAN.replace("beta: 2", "beta: -2"), "line 1: .* above 0"),
        ("beta: 1\nvariables: {a: 1..999, b: 1..999, c: 1..999}", "997,002,999 cells"),
        ("network: {data: data/houses.csv, target: price}", "no numbers under 'street'"),
        ("network: {data: data/houses.csv, target: cost}", "columns 'cost'"),
        ("network: {data: data/houses.csv, target: street, inputs: area}", "line 2: .* 's0'"),
        ("network: {data: lost.csv, target: price}", "lost.csv: cannot read"),
        ("network: {inputs: {z: {range: [0, 1], points: 1e9}}, target: z}", "10,000 rows"),
    ],
)
def test_errors_name_the_place(run, text, message):
    assert re.search(message, run("meanfield -", text, status=2).stderr)
