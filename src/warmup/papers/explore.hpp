// Picard phases as a step of warm-up, under a bound on the curvature that is only a local guess.
#pragma once

#include <vector>

#include "kernel/ensemble.hpp"
#include "kernel/kernel.hpp"

namespace halfturn {

/// For each chain, a bound on the curvature where it stands, and no less than the reference's own.
std::vector<double> local_stiffness(Ensemble& ensemble);

/// Phases of the largest step for a `time` in units of 1 / sqrt(beta), from a fresh momentum. If they break
/// down they throw BrokenAssumption, and the chain stays where it was.
Task<> explore(Chain& chain, double beta, double time);

}  // namespace halfturn
