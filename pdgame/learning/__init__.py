"""Players who adapt round by round, and where their play ends up."""
