"""Follow the principal branch, by a predictor and a corrector."""
