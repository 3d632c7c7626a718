"""The formats of Gambit and GameTracer."""
