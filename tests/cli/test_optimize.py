import fcntl
import json
import subprocess
import sys

import pytest

from pdgame.formats.games.examples import example_text


def test_the_knapsack_is_filled_as_enumeration_fills_it(run, folder):
    line = "optimize - --seed 1 --budget 200 --format json --plot run.svg"
    result = json.loads(run(line, example_text("knapsack")).stdout)
    assert result["best"] == {"tent": 0, "stove": 1, "rope": 1, "camera": 1, "books": 0}
    assert (result["best_value"], result["seed"]) == (26, 1)
    assert "Highest value so far" in (folder / "run.svg").read_text()


def test_a_table_summarises_many_variables_and_csv_lists_them(run, folder):
    (folder / "g.col").write_text("p edge 200 1\ne 1 2\n")
    lines = run("optimize g.col --colors 2 --budget 20 --seed 1").stdout.splitlines()
    assert len(lines) < 30
    assert max(map(len, lines)) <= 80
    assert "Lowest value found: 0 (nothing violated)" in lines
    rows = run("optimize g.col --colors 2 --budget 20 --seed 1 --format csv").stdout.splitlines()
    assert len(rows) == 201


@pytest.fixture
def program(folder):
    def write(script):
        (folder / "v.yaml").write_text("variables: {n: 1..4}")
        (folder / "cost.sh").write_text(script)

    return write


def test_a_program_gets_the_point_both_ways_and_may_fail(run, program):
    program(
        'read line; [ "$line" = "{\\"n\\": $1}" ] || exit 1\n'
        '[ "$1" = 4 ] && { echo too big >&2; exit 3; }\necho working; echo "$1"'
    )
    line = "optimize v.yaml --command 'sh cost.sh {n}' --maximize --jobs 2 --budget 30 --seed 1"
    result = json.loads(run(f"{line} --format json").stdout)
    assert (result["best"], result["best_value"]) == ({"n": 3}, 3)
    assert result["first_failure"] == "the program exited with status 3: 'too big'"


def test_a_run_that_hangs_has_failed(run, program):
    program("sleep 60")
    line = "optimize v.yaml --command 'sh cost.sh' --command-limit 0.05 --budget 2 --seed 1"
    assert "ran for over 0.05 s" in run(line, status=2).stderr


@pytest.mark.parametrize("name", ["INT", "TERM"])
def test_a_signal_prints_the_best_so_far_and_leaves_no_process(program, folder, name):
    program(
        "[ -e once ] || { touch once; echo 7; exit; }\n"
        f"exec 9>held; flock 9; sleep 600 & kill -{name} $PPID; wait"
    )
    words = ["optimize", "v.yaml", "--command", "sh cost.sh", "--seed", "1", "--format", "json"]
    start = "import signal; signal.signal(2, signal.default_int_handler); import pdgame.cli as c"
    done = subprocess.run(
        [sys.executable, "-c", f"{start}; c.main()", *words], capture_output=True, timeout=60
    )
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], result["best_value"]) == (130, "interrupted", 7)
    with (folder / "held").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)  # It is free only once the program's child has ended.
