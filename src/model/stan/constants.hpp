// The values and shapes that a program's data determine.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/stan/syntax.hpp"

namespace halfturn::stan {

using Shape = std::vector<std::int64_t>;

/// A number, or a rectangular container of them.
struct Constant {
  Shape shape;
  std::string_view json;  ///< The text of the elements, in row-major order. It is parsed only on demand.
  std::optional<std::int64_t> integer;  ///< Set for an integer scalar.
};

/// None if `json` is an object or a ragged array. `json` must be valid, and outlive the result.
std::optional<Constant> read_constant(std::string_view json);

/// The value of a variable, or null if it is unknown.
using ConstantLookup = std::function<const Constant*(const std::string& name)>;

/// Evaluates integer arithmetic, indexing, and the size and reduction functions. None for anything else.
std::optional<std::int64_t> evaluate_integer(const Expression& expression, const ConstantLookup& lookup);

}  // namespace halfturn::stan
