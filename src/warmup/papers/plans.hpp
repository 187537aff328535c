// Plans for the methods and events that rest on curvature bounds.
#pragma once

#include "warmup/adaptation.hpp"
#include "warmup/plan.hpp"

namespace halfturn {

/// Whether the options ask for the method sphmc or published, or for bound or capped events.
bool needs_curvature(const Options& options);

/// The plan for such options. `bulk` holds points of the posterior in the model's coordinates, one in each
/// column.
Plan plan_with_curvature(Pilots& pilots, const Matrix& bulk);
/// The same after an exact warm-up, whose last pilot supplies those points.
Plan plan_with_curvature(Pilots& pilots, const Adapted& adapted);

}  // namespace halfturn
