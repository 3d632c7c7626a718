"""The bridge to Gambit: the only code that imports pygambit."""
