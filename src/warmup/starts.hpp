// Where chains begin: points at which the model is finite.
#pragma once

#include "halfturn/options.hpp"
#include "kernel/ensemble.hpp"

namespace halfturn {

/// Puts each chain at the user's initial values, the model's guess or a random point, under the identity
/// reference. Throws, with the model's own words or the coordinate at fault, if a bounded search fails.
/// Returns the centre of the region that is left to chance: the model's guess, or else 0.
Vector find_starts(Ensemble& ensemble, const Options& options);

}  // namespace halfturn
