// Sentences on what the data cannot tell, so that users know where the priors decide.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "design/design.hpp"
#include "model/regression/likelihood.hpp"
#include "model/regression/observations.hpp"

namespace halfturn::regression {

/// Adds notes on constant columns, on more columns than rows, on collinearity unless note_collinearity()
/// checks it, and on single columns that separate the response. Returns whether one does.
bool note_columns(Design& design, const Observations& observations, FamilyChoice family);

/// Adds notes on groupings whose sd the data can hardly tell.
void note_groups(Design& design, FamilyChoice family);

/// Whether the design is small enough for note_collinearity(), and has more rows than columns.
bool checks_collinearity(const Design& design);
/// Adds notes on columns that are combinations of earlier ones. `gram` is that of Likelihood.
void note_collinearity(Design& design, std::span<const double> gram);

/// Adds a note if a few Newton steps from `start` find coefficients that classify every row correctly.
void note_separation(Design& design, const Likelihood& likelihood, std::vector<double> start,
                     double least_weight, Executor& executor);

}  // namespace halfturn::regression
