// The optimizer of a regression without group terms.
#pragma once

#include "model/regression/likelihood.hpp"
#include "model/regression/mode_search.hpp"

namespace halfturn::regression {

/// Newton's method on the likelihood's rows. The result refers to the arguments.
Optimizer make_newton_optimizer(const SearchProblem& problem, const Likelihood& likelihood,
                                Executor& executor);

}  // namespace halfturn::regression
