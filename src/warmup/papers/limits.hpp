// Predicts what the papers' schedules will cost, and refuses those that would never end.
#pragma once

#include <cstddef>

#include "halfturn/schedules.hpp"

namespace halfturn {

/// Roughly, for one draw of smoothed Picard HMC.
double picard_gradients(const Curvature& curvature, std::size_t dimension, double epsilon);

/// Roughly, for one chain.
double start_gradients(Start start, const Curvature& curvature, std::size_t dimension);

/// Throws SamplingError if one chain would need more than a billion gradients.
void refuse_endless(const Curvature& curvature, double gradients);

}  // namespace halfturn
