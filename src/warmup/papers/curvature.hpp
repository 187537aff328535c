// Finds the curvature bounds that the papers' schedules need, and the coordinates in which they hold.
#pragma once

#include "halfturn/schedules.hpp"
#include "warmup/pilot.hpp"

namespace halfturn {

/// The ends of a Hessian's spectrum, or NaN if a gradient was not finite.
struct Extremes {
  double least = NAN;
  double most = NAN;
};

/// Lanczos iteration on the Hessian of V averaged over the columns of `points`, by differences of gradients.
Task<Extremes> extreme_curvatures(Chain& chain, const Matrix& points, Index most_iterations);

struct Survey {
  Curvature curvature;   ///< In the ensemble's coordinates.
  bool concave = false;  ///< Whether some point had a negative curvature.
};

/// Takes the options' bounds, and estimates any that are missing at `bulk`: points of the posterior in the
/// model's coordinates, one in each column. Given bounds are checked there, and because whitening would widen
/// them, they make the ensemble's reference isotropic.
Survey survey_curvature(Pilots& pilots, const Matrix& bulk);

/// Bounds that hold everywhere, in the ensemble's coordinates: the options' or the model's own. Here alpha
/// may be negative. Throws InputError if there are none.
Curvature true_curvature(Pilots& pilots, const Matrix& bulk);

/// Where the chains are, in the model's coordinates.
Matrix chain_positions(Ensemble& ensemble);

}  // namespace halfturn
