// Fits a multilevel model's coordinates to its dominant mode.
#pragma once

#include "model/multilevel/setup.hpp"

namespace halfturn::multilevel {

/// The starts of `search` hold the parameters as far as the sds. `problem.prior` is the same again on return.
/// Adds to `warnings`. Throws InputError if the posterior is improper or the density overflows.
Start choose_coordinates(Problem& problem, const regression::SearchProblem& search,
                         std::vector<Message>& warnings, Executor& executor);

}  // namespace halfturn::multilevel
