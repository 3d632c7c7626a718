"""The commands, as `pdgame --help` lists them. Each lives in the module of its name."""

from typing import NamedTuple


class Listing(NamedTuple):
    summary: str
    example: str  # What follows `pdgame NAME`.


GROUPS = {
    "Solve a game": {
        "solve": Listing(
            "Find the equilibrium at one β, or the Nash limit.", "prisoners.yaml --beta 1"
        ),
        "sweep": Listing(
            "Solve over many values of β, parameters or games.",
            "prisoners.yaml --beta 0..5 --plot sweep.png",
        ),
        "branches": Listing(
            "Find the other equilibria, and where they are born.", "stag_hunt.yaml"
        ),
        "compare": Listing("Set our answer beside those of Gambit's solvers.", "stag_hunt.yaml"),
        "report": Listing(
            "Write a web page on one game, with a slider for β.", "stag_hunt.yaml -o report.html"
        ),
    },
    "Explain observed play": {
        "fit": Listing("Estimate β from observed choices.", "choices.csv --game prisoners.yaml"),
        "rationality": Listing(
            "Measure how rational each player's choices are.", "prisoners.yaml choices.csv"
        ),
        "simulate": Listing(
            "Draw choices from the equilibrium, as data for fit.",
            "prisoners.yaml --beta 1 -o choices.csv",
        ),
    },
    "Learners and populations": {
        "learn": Listing(
            "Let players adapt round by round, and see where they end.",
            "shapley.yaml --rule regret-matching",
        ),
        "meanfield": Listing("Find the equilibrium of a continuum of agents.", "gaussian.yaml"),
        "steer": Listing("Find the best incentive for a population that responds.", "toll.yaml"),
    },
    "One shared objective": {
        "optimize": Listing("Find its best point.", "knapsack.yaml"),
        "sample": Listing("Sample its Boltzmann distribution.", "ising.yaml --beta 0.6"),
    },
    "Game files, and setting up": {
        "example": Listing("List the bundled files, or print one.", "prisoners > prisoners.yaml"),
        "generate": Listing(
            "Make a random game, as a table or on a graph.", "random --shape 3x4 -o random.yaml"
        ),
        "convert": Listing("Write a game in another format.", "prisoners.yaml prisoners.nfg"),
        "compile": Listing("Compile the solvers now, so that no later job waits.", "--help"),
    },
}
COMMANDS = {name: listing for group in GROUPS.values() for name, listing in group.items()}
