"""Regressions from real tables, fitted by Halfturn and by its peers."""
