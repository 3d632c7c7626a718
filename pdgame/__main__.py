"""Run the command as `python -m pdgame`."""

from pdgame.cli import main

if __name__ == "__main__":
    main(prog_name="pdgame")
