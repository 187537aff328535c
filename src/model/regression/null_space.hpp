// Finds collinear columns of a design of any width, without forming its Gram matrix.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "design/design.hpp"

namespace halfturn::regression {

/// The indices of the columns that take part in a linear dependency over the rows of positive weight, in
/// ascending order. With `has_intercept`, a combination that is constant counts too. Columns that are
/// constant or zero by themselves are left out. All members of the design's team call it.
std::vector<std::size_t> find_collinear_columns(const Design& design, std::span<const double> weights,
                                                bool has_intercept);

}  // namespace halfturn::regression
