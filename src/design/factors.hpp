// The functions of a formula that make factors, or read them.
#pragma once

#include <string>
#include <vector>

#include "design/evaluate.hpp"

namespace halfturn {

/// The value of `node` as categories; numbers become levels in ascending order.
TableColumn as_factor(Evaluation& evaluation, TableColumn value, const Expression& node);

TableColumn call_factor(Evaluation& evaluation, const Expression& call);
TableColumn call_relevel(Evaluation& evaluation, const Expression& call);
TableColumn call_as_character(Evaluation& evaluation, const Expression& call);

/// For each row, the position of its level from 1 among those that `call` had in the fit; NaN if there is
/// none.
std::vector<double> get_level_numbers(Evaluation& evaluation, const TableColumn& factor,
                                      const Expression& call);
/// For each row, the number that its level spells; NaN if there is none.
std::vector<double> parse_levels(const TableColumn& factor);

/// The rows of two factors as indices into one list of levels, with NaN for a missing value.
struct SharedCodes {
  std::vector<double> left;
  std::vector<double> right;
  std::vector<std::string> levels;
};

SharedCodes encode_together(const TableColumn& left, const TableColumn& right);
/// The factor with such indices, and with its levels in code-point order.
TableColumn make_sorted_factor(const std::vector<double>& indices, std::vector<std::string> levels);

}  // namespace halfturn
