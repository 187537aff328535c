// First-order rejection sampling (arXiv:2602.01338): a draw under a strong tilt, from gradients alone.
#pragma once

#include "kernel/papers/potential.hpp"

namespace halfturn {

/// A draw from the potential, whose tilt has a positive precision. The descent begins at `start`. Clipping is
/// the only bias, and is counted.
Task<Vector> fors_draw(Chain& chain, const Potential& potential, Vector start);

}  // namespace halfturn
