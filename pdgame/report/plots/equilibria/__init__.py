"""Pictures of equilibria, and of their branches."""
