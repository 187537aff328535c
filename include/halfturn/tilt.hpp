// Gaussian tilts, which compose into one tilt and so never nest.
#pragma once

#include <span>
#include <vector>

namespace halfturn {

/// Turns the potential V into V + precision * |x - center|^2 / 2. The default changes nothing.
struct Tilt {
  double precision = 0;
  std::vector<double> center;  ///< May be empty while `precision` is 0.

  /// The tilt after seeing y = x + sqrt(variance) * N(0, I). If x followed this tilt's law, so does a draw
  /// from the result, jointly with any state that the tilt and the variance depended on.
  /// Throws InputError unless the variance is positive and the sizes agree.
  [[nodiscard]] Tilt observe(std::span<const double> y, double variance) const;
};

}  // namespace halfturn
