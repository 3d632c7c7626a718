"""The `pdgame` command."""
