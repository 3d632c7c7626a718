"""Many games, at many settings of their parameters, here or on other processes and machines."""
