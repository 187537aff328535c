// Infers the extents of an expression's result from those of its operands.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/stan/constants.hpp"
#include "model/stan/syntax.hpp"

namespace halfturn::stan {

/// None if unknown.
using Extent = std::optional<std::int64_t>;

/// Outermost first, and empty for a scalar. None if even their number is unknown.
using Extents = std::optional<std::vector<Extent>>;

inline bool is_scalar(const Extents& extents) { return extents && extents->empty(); }

/// Whether the two are known to differ in a dimension.
bool have_different_sizes(const Extents& first, const Extents& second);

/// Whether a built-in function is a density, mass or distribution function.
bool is_probability_function(std::string_view name);

/// For any expression but a variable or a call of a user-defined function.
Extents infer_extents(const Expression& expression, std::span<const Extents> operands,
                      const ConstantLookup& lookup);

}  // namespace halfturn::stan
