// The stopped proximal query, and the smoothed force that is built on it.
#pragma once

#include "kernel/papers/potential.hpp"

namespace halfturn {

/// For each of the points y that stand one after another in `points`: a point within `tolerance` of the
/// minimum of potential(x) + |x - y|^2 / (2 eta), with the gradient of V there. Their iterations share
/// batches. It needs eta * beta < 1, and throws SamplingError if the iteration does not contract.
Task<Probe> proximal_points(Chain& chain, const Potential& potential, double eta, double tolerance,
                            const Vector& points);

/// The potential's gradient at prox(y) + sqrt(eta) G, with a fresh G for each point y: an estimate of the
/// gradient of the potential whose law is smoothed by N(0, eta I).
Task<Vector> smoothed_forces(Chain& chain, const Potential& potential, double eta, double tolerance,
                             const Vector& points);

}  // namespace halfturn
