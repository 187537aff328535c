"""Leave-one-out cross-validation, and the comparison of fits by it."""

import json
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from halfturn import _core
from halfturn._errors import HalfturnWarning, InputError, Message, make_messages

if TYPE_CHECKING:
    import pandas

    from halfturn._fit import Fit


def _extract_warnings(figures: Mapping[str, Any]) -> list[Message]:
    return make_messages(zip(figures["warning_codes"], figures["warnings"], strict=True))


class Loo:
    """How well a fit predicts each observation when that one is left out, by PSIS."""

    def __init__(self, native: _core.Loo) -> None:
        self._native = native
        figures = json.loads(native.json())
        self.elpd: float = figures["elpd_loo"]
        """The expected log predictive density; higher is better."""
        self.se: float = figures["se"]
        self.p: float = figures["p_loo"]
        """The effective number of parameters."""
        self.k_limit: float = figures["k_limit"]
        """An observation with a larger Pareto k is unreliable."""
        self.relative_efficiency: float = figures["relative_efficiency"]
        self.warnings = _extract_warnings(figures)

    @cached_property
    def pointwise(self) -> "pandas.DataFrame":
        """elpd_loo, p_loo and pareto_k, by each observation's position in the table or the variable."""
        import pandas

        rows, *columns = self._native.points()
        figures = dict(zip(["elpd_loo", "p_loo", "pareto_k"], columns, strict=True))
        return pandas.DataFrame(figures, index=pandas.Index(rows.astype(np.intp) - 1, name="row"))

    def __repr__(self) -> str:
        return "\n".join([self._native.text(), *(f"Warning: {each}" for each in self.warnings)]).rstrip()


def compare(fits: "Mapping[str, Fit | Loo] | Iterable[Fit | Loo]") -> "pandas.DataFrame":
    """Ranks fits of the same data, the best first. `attrs["verdict"]` says in words what that shows.

    Give a dict by name, or a list, of fits or of the results of their `loo()`.
    """
    import pandas

    from halfturn._fit import Fit

    if isinstance(fits, Fit | Loo):
        raise InputError("Give the fits as one dict or list, as in compare({'small': a, 'large': b}).")
    named = fits if isinstance(fits, Mapping) else {f"fit {k}": fit for k, fit in enumerate(fits)}
    results = []
    for name, fit in named.items():
        if not isinstance(fit, Fit | Loo):
            raise InputError(f"'{name}' is a {type(fit).__name__}. Give a Fit, or the result of its loo().")
        results.append(fit._native if isinstance(fit, Loo) else fit._native_loo())
    comparison = json.loads(_core.compare(results, [str(name) for name in named]))
    notes = make_messages(zip(comparison["note_codes"], comparison["notes"], strict=True))
    for message in [*notes, *_extract_warnings(comparison)]:
        warnings.warn(message, HalfturnWarning, stacklevel=2)
    frame = pandas.DataFrame(comparison["fits"]).set_index("name")
    frame.attrs["verdict"] = comparison["verdict"]
    frame.attrs["notes"] = notes
    return frame
