"""Fixtures for the package's tests."""

import pytest


@pytest.fixture
def program(halfturn):
    """The command line, under a name that leaves the package's free."""
    return halfturn
