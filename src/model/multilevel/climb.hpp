// A short L-BFGS ascent, for a density whose coordinates are already of about unit scale.
#pragma once

#include "model/multilevel/density.hpp"

namespace halfturn::multilevel {

/// Moves the position uphill, by at most `reach` in each coordinate at each step (0 holds it still), and
/// returns the gain in log density.
double climb(Density& density, Numbers& position, const Numbers& reach, Executor& executor);

}  // namespace halfturn::multilevel
