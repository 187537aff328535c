// Rough gradients from a model's least Gaussian rows, with a Gaussian standing in for all the others.
#pragma once

#include <memory>

#include "base/vector.hpp"
#include "halfturn/model.hpp"

namespace halfturn {

/// Its rough gradient at x is that of `part`, plus slope - curvature * (x - center).
struct Sketch {
  std::shared_ptr<const Model> part;
  Eigen::VectorXd center;
  Eigen::VectorXd slope;
  Matrix curvature;

  /// Of one rough gradient, in nanoseconds.
  double cost() const;
};

/// The same density, values and exact gradients as `whole`, to which it refers, with the sketch's rough ones.
std::unique_ptr<Model> make_sketched(const Model& whole, Sketch sketch);

}  // namespace halfturn
