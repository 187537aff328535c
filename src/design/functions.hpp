// The functions that a formula can call.
#pragma once

#include <vector>

#include "design/evaluate.hpp"

namespace halfturn {

TableColumn call_function(Evaluation& evaluation, const Expression& call);

/// The columns of a call of poly().
std::vector<std::vector<double>> polynomial_columns(Evaluation& evaluation, const Expression& call);

/// The columns of a variable, as far as its text tells: the degree of a poly() that states one, or else 1.
double least_columns(const Evaluation& evaluation, const Expression& variable);

}  // namespace halfturn
