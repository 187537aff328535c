// A variable of a formula, computed and checked on the complete rows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "design/coding.hpp"
#include "design/evaluate.hpp"

namespace halfturn {

/// Either finite numbers or a factor.
struct Variable {
  std::string label;
  std::vector<std::vector<double>> columns;  ///< Several for poly() and cbind().
  std::vector<std::string> column_names;     ///< The suffixes of their labels.
  std::vector<std::int32_t> codes;
  std::vector<std::string> levels;  ///< Those that occur; both of FALSE and TRUE.
  bool has_numeric_levels = false;  ///< Whether the levels were made from numbers without their text.
  Constants constants;

  bool is_factor() const { return !levels.empty(); }
};

/// `categories` is a response, and `grouping` what follows a bar, whose numbers are taken as levels.
enum class Role { response, categories, predictor, grouping, offset, weights };

/// The frame holds the rows to fit if `fitting`, and otherwise new data for the fit that `coding` describes.
/// Throws InputError, naming the row, if the variable cannot serve in its role.
Variable make_variable(const Formula& formula, const Expression& node, Role role, Frame& frame,
                       const Coding& coding, bool fitting);

}  // namespace halfturn
