// What an approximate run says of itself.
#pragma once

#include "halfturn/fit.hpp"
#include "halfturn/schedules.hpp"

namespace halfturn {

void describe_curvature(const Curvature& curvature, RunRecord& record);

/// Marks the run as approximate, and makes its clips, caps and violations show even where there are none.
void describe_approximation(double epsilon, RunRecord& record);

/// Warns of counts that are too high for `epsilon`.
void review_approximation(double epsilon, RunRecord& record);

}  // namespace halfturn
