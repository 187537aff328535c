"""One chain of NumPyro's or BlackJAX's NUTS, as a function of a key that JAX can compile whole.

Each returns its kept positions, and its gradients in warm-up and in sampling.
"""

from typing import Any

import jax
import jax.numpy as jnp
from numpyro.infer import NUTS


def jitter(position: Any, key: Any) -> Any:
    """Within 2 of the position in every coordinate, as NumPyro's and Halfturn's chains start."""
    leaves, structure = jax.tree.flatten(position)
    keys = jax.random.split(key, len(leaves))
    shifts = [
        jax.random.uniform(k, jnp.shape(x), minval=-2, maxval=2) for k, x in zip(keys, leaves, strict=True)
    ]
    return structure.unflatten([x + shift for x, shift in zip(leaves, shifts, strict=True)])


def numpyro_chain(log_density: Any, position: Any, warmup: int, draws: int, key: Any, **settings: Any) -> Any:
    """The loop of `numpyro.infer.MCMC`, which itself cannot be compiled ahead of time."""
    kernel = NUTS(potential_fn=lambda x: -log_density(x), **settings)

    def step(state: Any, _: None) -> tuple[Any, Any]:
        state = kernel.sample(state, (), {})
        return state, (state.z, state.num_steps)

    start_key, key = jax.random.split(key)
    start = kernel.init(key, warmup, jitter(position, start_key), (), {})
    positions, steps = jax.lax.scan(step, start, length=warmup + draws)[1]
    return jax.tree.map(lambda x: x[warmup:], positions), steps[:warmup].sum(), steps[warmup:].sum()


def blackjax_chain(log_density: Any, position: Any, warmup: int, draws: int, key: Any, low_rank: bool) -> Any:
    # Importing BlackJAX starts JAX, which must not happen before the number of devices is set.
    import blackjax

    start_key, warmup_key, sampling_key = jax.random.split(key, 3)
    adaptation = blackjax.window_adaptation_low_rank if low_rank else blackjax.window_adaptation
    (warm, parameters), history = adaptation(blackjax.nuts, log_density).run(
        warmup_key, jitter(position, start_key), num_steps=warmup
    )
    kernel = blackjax.nuts(log_density, **parameters)

    def step(state: Any, step_key: Any) -> tuple[Any, Any]:
        state, info = kernel.step(step_key, state)
        return state, (state.position, info.num_integration_steps)

    positions, steps = jax.lax.scan(step, warm, jax.random.split(sampling_key, draws))[1]
    return positions, history.info.num_integration_steps.sum(), steps.sum()
