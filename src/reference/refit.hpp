// Fits a reference to draws and their gradients, by minimising the Fisher divergence.
#pragma once

#include "reference/reference.hpp"

namespace halfturn {

/// Points in the model's coordinates, one in each column, and the gradients of V there.
struct Evidence {
  Matrix positions;
  Matrix gradients;

  /// Adds newer points, and keeps at most the newest `limit`.
  void append(const Evidence& newer, Index limit);
};

/// The reference is null if the fit broke down. Divergences are E|grad V(z) - z|^2 per whitened coordinate,
/// on points that the fit has not seen.
struct Refit {
  SharedReference reference;
  double divergence_before = 0;
  double divergence_after = 0;
  /// The largest factor by which the variance along any direction has changed, roughly.
  double largest_change = 1;
};

/// Chooses among diagonal, low-rank and dense fits, and how far to trust each, on held-out points.
Refit refit(const Reference& current, const Evidence& evidence);

}  // namespace halfturn
