"""The models of play that a fit can use."""
