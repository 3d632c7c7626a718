"""The example games, installed as `pdgame.games`."""
