// Chooses a multilevel model's coordinates, so that users never do.
#pragma once

#include "model/multilevel/density.hpp"
#include "model/regression/mode_search.hpp"

namespace halfturn::multilevel {

struct Start {
  Coordinates coordinates;
  Numbers position;  ///< Near the mode.
  bool converged = false;
};

/// Climbs from `head`, with all levels at 0, and stops early if `search` finds that a scale has collapsed.
/// Returns nothing if the density overflows.
std::optional<Start> fit_coordinates(const Problem& problem, const Numbers& head,
                                     const regression::SearchProblem& search, Executor& executor);

/// Warps each poorly known scale so that its profile is about normal.
void add_warps(const Problem& problem, Start& start, Executor& executor);

}  // namespace halfturn::multilevel
