"""Benchmarks of Halfturn beside other samplers; `benchmarks/run` starts them."""
