// A regression's rows, and its heavy-tailed priors, as the terms that `rows` events need.
#pragma once

#include <memory>

#include "model/regression/likelihood.hpp"
#include "model/regression/prior.hpp"
#include "model/row_terms.hpp"

namespace halfturn::regression {

/// As HasRows::outlook(), for a likelihood whose linear predictors are typical at `position`.
RowsOutlook rows_outlook(const Likelihood& likelihood, std::span<const double> position);

/// As HasRows::expand(). The result refers to the likelihood.
std::unique_ptr<RowTerms> expand_rows(const Likelihood& likelihood, const JointPrior& prior,
                                      std::span<const double> point, const Matrix& factor, double reach,
                                      Executor& executor);

}  // namespace halfturn::regression
