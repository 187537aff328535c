// Picard phases at a step of the caller's choosing.
#pragma once

#include "halfturn/schedules.hpp"

namespace halfturn {

inline constexpr double largest_picard_step = 0.5;

/// Enough phases of three nodes to last for `time`, with the smoothing and the tolerance that go with a step
/// in (0, 1).
PicardSchedule picard_schedule_for_step(double step, std::size_t dimension, double time);

}  // namespace halfturn
