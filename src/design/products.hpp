// Products and powers of predictors that lie far from 0, such as years.
#pragma once

#include <vector>

#include "design/variable.hpp"
#include "formula/terms.hpp"
#include "halfturn/team.hpp"

namespace halfturn {

/// For each term, about how many times larger its standardised coefficients are than those of the same model
/// with centred predictors. The column year:g is nearly a multiple of g, so a modest interaction takes two
/// large coefficients that cancel. It is 1 for a term that has no part in such a product or power.
std::vector<double> estimate_coefficient_inflation(const Terms& terms, const std::vector<Variable>& variables,
                                                   Team& team);

}  // namespace halfturn
