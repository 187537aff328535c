// What a model can offer beyond its density. V is minus the log density; matrices are dimension x dimension.
#pragma once

#include <span>

#include "halfturn/executor.hpp"

namespace halfturn {

/// The model knows where its posterior roughly is, so chains need not start at random.
class HasGuess {
 public:
  virtual ~HasGuess() = default;
  virtual void guess(std::span<double> position) const = 0;
  /// Whether the model has compared its modes, and the guess is in the largest. Warm-up then seeks no others.
  virtual bool is_guess_in_dominant_mode() const { return false; }
};

/// The model has a Hessian at a fair price.
class HasHessian {
 public:
  virtual ~HasHessian() = default;
  /// The symmetric Hessian of V. It only shapes coordinates, so it may be approximate or indefinite, but it
  /// must not depend on the executor's concurrency.
  virtual void hessian(std::span<const double> position, std::span<double> matrix,
                       Executor& executor) const = 0;
  /// What one Hessian costs, in exact gradients.
  virtual double hessian_cost() const = 0;
  /// Whether one search by Newton's method will do for all chains.
  virtual bool has_one_mode() const { return true; }
};

/// The Hessian of V lies between two known matrices everywhere.
class HasCurvatureBounds {
 public:
  virtual ~HasCurvatureBounds() = default;
  /// Returns false if, for this model, no such bounds exist.
  virtual bool curvature_bounds(std::span<double> lower, std::span<double> upper,
                                Executor& executor) const = 0;
};

}  // namespace halfturn
