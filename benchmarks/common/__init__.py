"""Timing, checking, scoring and reporting, shared by all benchmarks."""
