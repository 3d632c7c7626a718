"""The YAML keys for other models of a player."""
