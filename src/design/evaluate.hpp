// Computes the expressions of a formula over all rows of a table.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "design/frame.hpp"
#include "formula/expression.hpp"

namespace halfturn {

using Levels = std::map<std::string, std::vector<std::string>>;

/// What calls such as scale(x) and as.numeric(factor(g)) learned from the data, by the label of the call.
struct Constants {
  std::map<std::string, std::vector<double>> numbers;
  Levels levels;
};

/// A value is a TableColumn, with one row if it is the same in all rows. A numeric one that has `levels` and
/// `codes` too is a column of the table with its labels.
class Evaluation {
 public:
  /// Calls use the `constants` that are there, and add those that are not.
  Evaluation(const Formula& formula, Frame& frame, Constants& constants, bool new_data = false,
             std::size_t revision = 2)
      : formula_(formula), frame_(frame), constants_(constants), new_data_(new_data), revision_(revision) {}

  /// Whether the table is one to predict for, which need not have every level.
  bool new_data() const { return new_data_; }
  Team& team() const { return frame_.team(); }

  /// The columns of the value: several if it contains poly() or cbind(), to each of which functions and
  /// operators apply. Their names are then the suffixes of their coefficients' labels.
  std::vector<TableColumn> evaluate_columns(const Expression& node);
  /// The column of the value that evaluate_columns() is computing.
  TableColumn value(const Expression& node);
  /// The value of an argument that must have one column.
  TableColumn evaluate_single_column(const Expression& node);
  /// The value as numbers, with TRUE as 1. Refuses text.
  std::vector<double> numbers(const Expression& node) { return numbers(value(node), node); }
  std::vector<double> numbers(TableColumn value, const Expression& node) const;
  /// Refuses a value that differs between rows.
  double scalar(const Expression& node);
  /// The elements of c(...), or a lone constant, as the levels of a factor would spell them.
  std::vector<std::string> texts(const Expression& node);

  /// The level that a number without its text stands for.
  std::string format_level(double number);
  /// Whether format_level() has been called.
  bool has_numeric_levels() const { return has_numeric_levels_; }

  /// The call's argument for each of the `keywords`, by name or else by position; null if it is left out.
  std::vector<const Expression*> arguments(const Expression& call, std::size_t required,
                                           std::initializer_list<std::string_view> keywords) const;
  const std::vector<double>& constants(const Expression& call,
                                       const std::function<std::vector<double>()>& fit);
  /// The levels that the call had in the fit. In a fit, they are `levels`.
  const std::vector<std::string>& get_fitted_levels(const Expression& call,
                                                    const std::vector<std::string>& levels);

  [[noreturn]] void fail(const Expression& node, std::string_view problem) const {
    fail_at(formula_.text, node.position, problem);
  }

 private:
  std::vector<TableColumn> evaluate_matrix_call(const Expression& call);
  TableColumn select_column(const Expression& call);
  TableColumn named(const Expression& node);
  TableColumn operate(TableColumn left, const Expression& chain, const Expression& right);

  const Formula& formula_;
  Frame& frame_;
  Constants& constants_;
  bool new_data_;
  std::size_t revision_;
  bool has_numeric_levels_ = false;

  /// The state of the innermost evaluate_columns().
  struct ColumnLoop {
    std::size_t index = 0;
    const std::vector<TableColumn>* matrix = nullptr;  ///< The first of several columns that was evaluated.
  };
  ColumnLoop loop_;
  bool caches_columns_ = false;  ///< Set once an expression may be evaluated for several columns.
  std::map<std::string, TableColumn> table_columns_;
  std::map<const Expression*, std::vector<TableColumn>> matrices_;
};

/// Whether it is pi, T or F, which stand for constants unless the table has such a column.
bool is_constant_name(std::string_view name);

/// operation(left, right) row by row; either may have one row for all.
template <class Operation>
std::vector<double> elementwise(std::vector<double> left, const std::vector<double>& right,
                                Operation operation) {
  if (left.size() == 1) left.resize(right.size(), double{left[0]});
  const std::size_t step = right.size() > 1 ? 1 : 0;
  for (std::size_t row = 0; row < left.size(); ++row) left[row] = operation(left[row], right[row * step]);
  return left;
}

}  // namespace halfturn
