// Descents from starts of other scales and directions than the chains', to find modes that those miss.
#pragma once

#include <vector>

#include "warmup/descent.hpp"

namespace halfturn {

/// Returns the ends of the descents. `best` is the lowest mode so far, `scales` its sds, and `middle` the
/// centre of the random starts. The ensemble must have the identity reference.
std::vector<Descent> explore_modes(Ensemble& ensemble, const Descent& best, const Vector& scales,
                                   const Vector& middle);

}  // namespace halfturn
