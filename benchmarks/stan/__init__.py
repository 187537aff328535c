"""Halfturn beside CmdStan, nutpie and stanli on Stan programs."""
