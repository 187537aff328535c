// The two-layer Picard phase of smoothed Picard HMC.
#pragma once

#include <functional>

#include "kernel/papers/potential.hpp"

namespace halfturn {

/// The forces at points that stand one after another.
using Forces = std::function<Task<Vector>(const Vector& points)>;

/// One phase of (x, momentum), for a potential whose curvature is at most `beta`. It asks for forces twice,
/// each time at all the nodes.
Task<> picard_phase(const Quadrature& rule, double beta, const Forces& forces, Vector& x, Vector& momentum,
                    Random& random);

/// The schedule's phases under the potential's smoothed force.
Task<> run_phases(Chain& chain, const Potential& potential, const PicardSchedule& schedule, Vector& x,
                  Vector& momentum);

/// The same from `start` with a fresh momentum: about a draw from the potential's law convolved with
/// N(0, smoothing / beta).
Task<Vector> smoothed_draw(Chain& chain, const Potential& potential, const PicardSchedule& schedule,
                           Vector start);

}  // namespace halfturn
