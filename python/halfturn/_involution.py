"""Involutive Metropolis with the user's own energy, map and momentum law."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halfturn import _core
from halfturn._arrays import Array, pair, real_array, whole_number
from halfturn._errors import InputError

# Rounding in a long integrator stays far below this, relative to the size of the start.
_INVOLUTION_TOLERANCE = 1e-6


@dataclass(frozen=True)
class InvolutiveDraws:
    """A row for each step: the position after it, whether it moved, and the chance that it had."""

    draws: Array
    accepted: NDArray[np.bool_]
    probability: Array


def _standard_normal(x: Array, generator: np.random.Generator) -> Array:
    return generator.standard_normal(x.shape)


def involutive_metropolis(
    energy: Callable[[Array, Array], float],
    involution: Callable[[Array, Array], tuple[ArrayLike, ArrayLike]],
    start: ArrayLike,
    steps: int,
    *,
    momentum: Callable[[Array, np.random.Generator], ArrayLike] = _standard_normal,
    seed: int | None = None,
) -> InvolutiveDraws:
    """Runs a chain that keeps the x-marginal of exp(-energy(x, p)).

    Each step draws `p = momentum(x, generator)` and proposes `involution(x, p)`, which must preserve volume
    and be its own inverse; the second is checked at the start. The energy includes the normaliser of p's law
    if that depends on x.
    """
    x = real_array(start, "'start'").copy()
    steps = whole_number(steps, "steps")
    generator = np.random.default_rng(seed)
    p_shape = real_array(momentum(x.copy(), generator), "The momentum").shape

    def draw(flat: Array) -> Array:
        return real_array(momentum(flat.reshape(x.shape), generator), "The momentum", p_shape)

    def measure(flat: Array, p: Array) -> float:
        return float(real_array(energy(flat.reshape(x.shape), p.reshape(p_shape)), "The energy", ()))

    def apply(flat: Array, p: Array) -> tuple[Array, Array]:
        image = involution(flat.reshape(x.shape), p.reshape(p_shape))
        new_x, new_p = pair(image, "The involution must return (x, p)")
        return real_array(new_x, "The new x", x.shape), real_array(new_p, "The new p", p_shape)

    chain = _core.InvolutiveChain(int(np.prod(p_shape)), draw, measure, apply, int(generator.integers(2**63)))
    if (error := chain.error(x)) > _INVOLUTION_TOLERANCE * (1 + np.abs(x).max()):
        raise InputError(
            f"The map is not its own inverse: applied twice, it ends {error:.3g} from where it began. An "
            "integrator must be palindromic, and end by negating p."
        )
    result = InvolutiveDraws(np.empty((steps, *x.shape)), np.empty(steps, dtype=bool), np.empty(steps))
    for step in range(steps):
        result.accepted[step], result.probability[step] = chain.step(x)
        result.draws[step] = x
    return result
