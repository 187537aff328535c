// Compares two handles of one program at fixed points. A program that branches on no parameter runs the same
// operations at every point, so a pass that miscompiles it shows at almost any.
#pragma once

#include "model/stan/bridge.hpp"

namespace halfturn::stan {

/// Whether log densities, gradients and rows agree up to rounding. False if no probe lies in the support.
/// Throws SamplingError if the program fails at a probe with an error that is not a rejection.
bool agree_at_probes(const Bridge& candidate, const Bridge& reference);

}  // namespace halfturn::stan
