"""Logistic regressions on generated tables of growing height."""
