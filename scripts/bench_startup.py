"""Time a whole `pdgame solve` of a 2×2 game against a whole `gambit-logit` call."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import duration, header, row

import pdgame


def seconds(command, **variables):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | variables)
    return time.perf_counter() - start


def main():
    programs = Path(sys.executable).parent
    header("A whole command, median of 9", "game", "gambit-logit", "pdgame solve", "share")
    with tempfile.TemporaryDirectory() as folder:
        # A copy of the package without byte code is what the first run of a source install sees.
        shutil.copytree(
            Path(pdgame.__file__).parent,
            Path(folder, "new", "pdgame"),
            ignore=shutil.ignore_patterns("__pycache__"),
        )
        first_run = {"PYTHONPATH": str(Path(folder, "new")), "PYTHONDONTWRITEBYTECODE": "1"}
        for name, label, variables in (
            ("prisoners", "prisoner's dilemma", {}),
            ("battle_of_the_sexes", "battle of the sexes", {}),
            ("prisoners", "prisoner's dilemma, without byte code", first_run),
        ):
            nfg, yaml = (
                Path(folder, f"{name}.nfg"),
                Path(__file__).parents[1] / f"games/{name}.yaml",
            )
            pdgame.save(pdgame.load(yaml), nfg)
            pairs = [
                (
                    seconds([programs / "gambit-logit", nfg]),
                    seconds([programs / "pdgame", "solve", yaml], PDGAME_CACHE=folder, **variables),
                )
                for _ in range(9)
            ]
            theirs, ours = map(statistics.median, zip(*pairs, strict=True))
            row(label, duration(theirs), duration(ours), f"{ours / theirs:.2f}")


if __name__ == "__main__":
    main()
