"""The cost of one logistic gradient."""
