"""Regressions with group terms."""
