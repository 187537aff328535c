// Columns that span a constant, as those of `0 + g` do, and their recoding with an explicit intercept.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "design/design.hpp"

namespace halfturn::regression {

/// The sum of weights[j] * column j is 1 in every row. With an intercept `a` in place of column `pivot`, the
/// original coefficient of column j is a * weights[j], plus its own slope unless j is the pivot.
struct ConstantSpan {
  std::vector<double> weights;
  std::size_t pivot = 0;  ///< The first column with a weight and a non-zero entry.
  std::string pivot_label;
};

/// Uses the shortest prefix of `columns` that spans a constant. Each column holds this rank's rows.
std::optional<ConstantSpan> find_constant_span(std::span<const std::span<const double>> columns,
                                               const Design& design);
/// Searches the complete indicator blocks of the design, and then its dense columns.
std::optional<ConstantSpan> find_constant_span(const Design& design);

/// Removes column `pivot`, and sets Design::intercept.
void replace_column_by_intercept(Design& design, std::size_t pivot);

}  // namespace halfturn::regression
