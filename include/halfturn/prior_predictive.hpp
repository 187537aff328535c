// A regression's prior as a model of its own, for prior predictive checks.
#pragma once

#include <memory>
#include <string_view>

#include "halfturn/regression.hpp"

namespace halfturn {

/// The Description::name of such a model.
inline constexpr std::string_view prior_model_name = "regression_prior";

/// As make_regression(), but sampling it gives independent draws from the prior, which the table only scales.
std::unique_ptr<Model> make_regression_prior(Table table, const RegressionOptions& options,
                                             Executor& executor);

}  // namespace halfturn
