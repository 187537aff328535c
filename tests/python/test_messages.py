"""Warnings and notes have stable codes."""

import pickle

import halfturn
import numpy as np
import pytest

from tests.python.checks import make_table


def test_messages_are_strings_with_codes_that_survive_saving(tmp_path):
    table = make_table()
    table.loc[0, "x"] = np.nan
    with pytest.warns(halfturn.HalfturnWarning) as caught:
        fit = halfturn.glm("y ~ x", table, draws=20, seed=1, output=tmp_path)
    codes = [message.code for message in fit.warnings]
    assert "low_ess" in codes
    assert [each.message.code for each in caught] == ["dropped_rows", *codes]
    assert [str(each.message) for each in caught][1:] == fit.warnings
    assert all(isinstance(message, halfturn.Message) for message in fit.warnings + fit.notes)

    loaded = halfturn.load(tmp_path)
    assert [message.code for message in loaded.warnings] == codes
    assert "dropped_rows" in [message.code for message in loaded.notes]
    assert [message.code for message in pickle.loads(pickle.dumps(fit.warnings))] == codes
