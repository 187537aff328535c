// Stops a run whose posterior has no finite mass.
#pragma once

#include "kernel/ensemble.hpp"

namespace halfturn {

/// Throws SamplingError if these draws, one in each column, have run off towards infinity, or if the density
/// never falls along the coordinate in which they spread most.
void refuse_improper(const Ensemble& ensemble, const Chain& chain, const Matrix& positions);

}  // namespace halfturn
