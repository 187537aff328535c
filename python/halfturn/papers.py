"""The algorithms of arXiv:2609.06905 (proximal BPS) and arXiv:2609.06906 (smoothed Picard HMC).

They work in the model's own unconstrained coordinates and use only its gradient. V is minus the log density.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from halfturn import _core
from halfturn._arrays import Array, real_array, whole_number
from halfturn._errors import InputError
from halfturn._model import Model

__all__ = [
    "ChainSchedule",
    "Outcome",
    "Path",
    "PicardSchedule",
    "Problem",
    "Quadrature",
    "Tally",
    "Tilt",
    "Waypoint",
]


@dataclass(frozen=True)
class Tilt:
    """Turns V into V + precision * |x - center|^2 / 2. The default changes nothing."""

    precision: float = 0.0
    center: ArrayLike = ()

    def observe(self, y: ArrayLike, variance: float) -> "Tilt":
        """The tilt after seeing y = x + sqrt(variance) * N(0, I)."""
        return Tilt(*_core.observe(self, real_array(y, "'y'"), variance))


@dataclass(frozen=True)
class Quadrature:
    """The rule of one Picard phase: h, t_j, omega_ij, b_j and omega_j, in units in which beta is 1."""

    step: float
    nodes: ArrayLike
    layer_weights: ArrayLike
    position_weights: ArrayLike
    momentum_weights: ArrayLike

    @staticmethod
    def chebyshev_lobatto(count: int, step: float) -> "Quadrature":
        """Exact for forces of degree below `count`."""
        return Quadrature(*_core.chebyshev_lobatto(whole_number(count, "count"), step))


@dataclass(frozen=True)
class PicardSchedule:
    """The phases aim at the target convolved with N(0, smoothing * I), in units in which beta is 1."""

    quadrature: Quadrature
    smoothing: float
    tolerance: float
    phases: int = 1


@dataclass(frozen=True)
class ChainSchedule:
    """The published chain: the variance of y about x, the chance of resampling x, and how bounces are found.

    About `relaxation` steps make one independent draw, and `burn_in` steps lead there from a warm start.
    """

    eta: float
    resampling: float = 0.5
    events: Literal["capped", "bound"] = "bound"
    cap: float = 0.0
    relaxation: int = 1
    burn_in: int = 1


@dataclass(frozen=True)
class Tally:
    """What a call did, summed over its points. Caps and clips are its sources of bias."""

    gradients: int
    bounces: int
    candidates: int
    caps: int
    estimates: int
    clips: int
    violations: int


@dataclass(frozen=True)
class Waypoint:
    """The state just after a bounce, or at either end of a half-turn."""

    time: float
    position: Array
    momentum: Array


@dataclass(frozen=True)
class Path:
    """A time t after a waypoint (x, p), the position is center + (x - center) cos t + scale p sin t."""

    reference: Array
    center: Array
    scale: float
    waypoints: list[Waypoint]


@dataclass(frozen=True)
class Outcome:
    """The new points, in the shape of the old ones."""

    points: Array
    tally: Tally
    momenta: Array | None = None
    paths: list[Path] = field(default_factory=list)


class Problem:
    """A model with alpha I <= Hessian of V <= beta I. A gradient that contradicts that raises SamplingError.

    Points are `(dim,)` or `(count, dim)`; each is an independent chain, and the caller's array is left alone.
    Every call takes fresh random numbers from the sequence that `seed` fixes.
    """

    def __init__(self, model: Model, alpha: float, beta: float, *, seed: int | None = None) -> None:
        self.model = model
        self.alpha = alpha
        self.beta = beta
        self._generator = np.random.default_rng(seed)

    def _begin(self, points: ArrayLike) -> tuple[_core.Call, Array]:
        x, size = real_array(points, "The array of points").copy(), self.model.dimension
        if x.ndim not in (1, 2) or x.shape[-1] != size or x.size == 0:
            raise InputError(f"The points have shape {x.shape}, but must have ({size},) or (count, {size}).")
        seed = int(self._generator.integers(2**63))
        return _core.Call(self.model._native(x.size // size), self.alpha, self.beta, seed), x

    def chain_schedule(self, epsilon: float = 0.01) -> ChainSchedule:
        return ChainSchedule(*_core.chain_schedule(self.alpha, self.beta, self.model.dimension, epsilon))

    def picard_schedule(self, epsilon: float = 0.01) -> PicardSchedule:
        rule, *others = _core.picard_schedule(self.alpha, self.beta, self.model.dimension, epsilon)
        return PicardSchedule(Quadrature(*rule), *others)

    def fors_precision(self, epsilon: float = 0.01) -> float:
        """The least precision of a tilt that `fors` is trusted with."""
        return _core.fors_precision(self.alpha, self.beta, self.model.dimension, epsilon)

    def proximal_query(self, y: ArrayLike, eta: float, tolerance: float = 1e-8) -> Outcome:
        """The minimum of V(x) + |x - y|^2 / (2 eta), for eta < 1 / beta."""
        call, x = self._begin(y)
        return Outcome(x, Tally(*call.proximal_query(x, eta, tolerance)))

    def fors(self, tilt: Tilt, count: int = 1) -> Outcome:
        """Restricted Gaussian oracle: `count` draws from the law under a tight tilt."""
        call, x = self._begin(np.zeros((whole_number(count, "count", least=1), self.model.dimension)))
        return Outcome(x, Tally(*call.fors(x, tilt)))

    def recursive_rgo(self, start: ArrayLike, tilt: Tilt | None = None, epsilon: float = 0.01) -> Outcome:
        """Algorithm 3.3: for each point, a draw from the law under any tilt, or under none."""
        call, x = self._begin(start)
        return Outcome(x, Tally(*call.recursive_rgo(x, tilt or Tilt(), epsilon)))

    def half_turn(
        self, points: ArrayLike, y: ArrayLike, schedule: ChainSchedule | None = None, *, paths: bool = False
    ) -> Outcome:
        """One half-turn of each point, reversible for the law under Tilt(1 / schedule.eta, y)."""
        call, x = self._begin(points)
        center = real_array(y, "'y'", x.shape[-1:])
        tally, traced = call.half_turn(x, center, schedule or self.chain_schedule(), paths)
        found = [Path(r, c, s, [Waypoint(*each) for each in waypoints]) for r, c, s, waypoints in traced]
        return Outcome(x, Tally(*tally), paths=found)

    def proximal_bps(self, points: ArrayLike, steps: int, schedule: ChainSchedule | None = None) -> Outcome:
        """Steps of the published chain: reflect y, then resample x or take a half-turn."""
        call, x = self._begin(points)
        tally = call.proximal_bps(x, schedule or self.chain_schedule(), whole_number(steps, "steps"))
        return Outcome(x, Tally(*tally))

    def picard_phases(
        self, points: ArrayLike, momenta: ArrayLike, schedule: PicardSchedule | None = None
    ) -> Outcome:
        """The schedule's phases, with no accept step. Momenta are standard normal at stationarity."""
        call, x = self._begin(points)
        p = real_array(momenta, "'momenta'", x.shape).copy()
        return Outcome(x, Tally(*call.picard_phases(x, p, schedule or self.picard_schedule())), p)

    def smoothed_picard_hmc(self, start: ArrayLike, epsilon: float = 0.01) -> Outcome:
        """Algorithm 3.2: Picard phases, then one draw that removes their smoothing."""
        call, x = self._begin(start)
        return Outcome(x, Tally(*call.smoothed_picard_hmc(x, epsilon)))

    def warm_start(self, start: ArrayLike) -> Outcome:
        """Algorithm 3.4: the outer proximal sampler."""
        call, x = self._begin(start)
        return Outcome(x, Tally(*call.warm_start(x)))

    def published_pipeline(self, start: ArrayLike, epsilon: float = 0.01) -> Outcome:
        """The warm start, then the published chain with capped events."""
        call, x = self._begin(start)
        return Outcome(x, Tally(*call.published_pipeline(x, epsilon)))
