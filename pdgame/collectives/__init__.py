"""One objective that all variables share: optimisation and sampling by product distributions."""
