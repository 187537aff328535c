// Regressions with group terms, and those whose response has categories.
#pragma once

#include <memory>

#include "model/regression/posterior.hpp"

namespace halfturn::multilevel {

/// Takes the columns out of the design. It also consumes `regression`, to which `search` refers. The starts
/// are those of the coefficients and the family's scales. Throws InputError.
std::unique_ptr<Model> make_multilevel(regression::Regression& regression, regression::SearchProblem search,
                                       Design& design, regression::Observations data, Executor& executor);

}  // namespace halfturn::multilevel
