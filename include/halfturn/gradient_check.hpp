// Compares a model's gradient with finite differences of its log density.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "halfturn/model.hpp"

namespace halfturn {

struct GradientCheckOptions {
  /// The relative error that is allowed on top of the finite differences' own estimated error.
  double tolerance = 1e-6;
  std::size_t points = 3;  ///< How many random points are checked, where the caller gives none.
  double radius = 2;       ///< They are uniform within this distance of 0, in each unconstrained coordinate.
  std::uint64_t seed = 1;
};

struct GradientMismatch {
  std::size_t coordinate = 0;  ///< Unconstrained, from 0.
  double position = 0;         ///< That coordinate's value.
  double gradient = 0;         ///< What the model gave.
  double difference = 0;       ///< What finite differences gave; NaN if no neighbour has a finite density.
};

struct GradientCheck {
  std::size_t compared = 0;
  std::vector<GradientMismatch> mismatches;

  bool passed() const { return mismatches.empty(); }
  /// A verdict, and a line for each of the first mismatches.
  std::string message() const;
};

/// Checks each coordinate at random points where the density is finite, with a few dozen evaluations a
/// coordinate. Throws InputError if there is no such point, or if the model has no log density.
GradientCheck check_gradient(const Model& model, const GradientCheckOptions& options = {});

/// The same at one unconstrained point, such as Model::unconstrain() returns.
GradientCheck check_gradient_at(const Model& model, std::span<const double> position,
                                const GradientCheckOptions& options = {});

}  // namespace halfturn
