// Bounded searches for a mode. They shape coordinates only, so none of them has to succeed.
#pragma once

#include <vector>

#include "kernel/ensemble.hpp"

namespace halfturn {

struct Descent {
  Vector x;
  double potential = NAN;
  Vector gradient;
  bool converged = false;
  /// If not, `potential` starts at 0 and follows the gradients by the trapezoid rule.
  bool has_value = true;
};

/// A descent's end, last, and before it its start and a few points on the way, ever further apart.
using Path = std::vector<Descent>;

/// Moves `point` along `direction` to where V has fallen enough and, if `wolfe`, is less steep. Returns false
/// if it finds nothing lower.
Task<bool> line_search(Chain& chain, Descent& point, const Vector& direction, bool wolfe);

/// L-BFGS from `start`, in units of `scales`. A scale of 0 holds its coordinate. The chain stays where it is.
Task<Path> descend_lbfgs(Chain& chain, Vector start, Vector scales, bool has_value = true);

/// Newton's method from `point.x`. Returns the last Hessian in the ensemble's coordinates, made positive
/// definite: the model's own if it has one, and otherwise by differences. Empty if that is not finite.
Task<Matrix> descend_newton(const Ensemble& ensemble, Chain& chain, Descent& point, int most_iterations);

/// The Hessian of V from 2 x dimension gradients. It is in units of `scales`, which should be about the sds,
/// or empty if those are about 1.
Task<Matrix> hessian_by_differences(Chain& chain, const Vector& x, Vector scales = {});

/// Scales under which every row of the Hessian at x has about unit length, from a few dozen gradients.
Task<Vector> equilibrate(Chain& chain, const Vector& x);

}  // namespace halfturn
