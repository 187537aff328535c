"""The scaling laws of the two papers."""
