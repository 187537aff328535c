// The closure of Gaussian tilts under observation.
#include "halfturn/tilt.hpp"

#include <cmath>

#include "halfturn/error.hpp"

namespace halfturn {

Tilt Tilt::observe(std::span<const double> y, double variance) const {
  if (!(variance > 0 && std::isfinite(variance) && precision >= 0)) {
    throw InputError(
        "A tilt needs a precision of at least 0, and its observation a positive, finite variance.");
  }
  if (precision > 0 && center.size() != y.size()) {
    throw InputError("An observation must have as many coordinates as the center of its tilt.");
  }
  Tilt next{precision + 1 / variance, {y.begin(), y.end()}};
  if (precision > 0) {
    const double kept = precision / next.precision;
    for (std::size_t k = 0; k < y.size(); ++k) next.center[k] += kept * (center[k] - y[k]);
  }
  return next;
}

}  // namespace halfturn
