// A variable of a formula, computed and checked on the complete rows.
#include "design/variable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/collective.hpp"
#include "base/text.hpp"
#include "design/factors.hpp"
#include "halfturn/error.hpp"

namespace halfturn {
namespace {

/// A text column is taken for an identifier if it has this many levels...
constexpr std::size_t identifier_levels = 1000;
/// ...or this many, with fewer than two rows for each.
constexpr std::size_t sparse_identifier_levels = 30;

void check_finite(const std::vector<double>& values, const Expression& node, const Frame& frame) {
  const auto bad = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  if (bad == values.end()) return;
  const bool column = node.kind == Expression::Kind::name;
  const std::string label = column ? node.text : label_of(node);
  const std::string_view remedy =
      column ? "Correct the cell, or write NA to drop the row"
      : label.find("log(") != std::string::npos
          ? "A logarithm needs positive values: correct or remove the row, or use log1p() if zeros are real"
          : "Correct or remove the row, or change the transformation";
  throw InputError(fmt::format("{}{} is {} in row {}, but must be finite. {}.", column ? "Column " : "",
                               quote(label), label_of(*bad), frame.row_number(bad - values.begin()), remedy));
}

void check_weights(const std::vector<double>& weights, const Expression& node, const Frame& frame) {
  const auto bad = std::ranges::find_if(weights, [](double weight) { return weight < 0; });
  if (bad != weights.end()) {
    throw InputError(fmt::format("The weight in row {} of column {} is {}. Weights must be zero or more.",
                                 frame.row_number(bad - weights.begin()), quote(node.text), *bad));
  }
  if (!any(frame.team(), std::ranges::any_of(weights, [](double weight) { return weight > 0; }))) {
    throw InputError(fmt::format("Every weight in column {} is zero. Give some rows a positive weight.",
                                 quote(node.text)));
  }
}

void drop_unused_levels(Variable& factor, Team& team) {
  std::vector<std::size_t> recoded(factor.levels.size());
  for (const std::int32_t code : factor.codes) recoded[code] = 1;
  add_counts(team, recoded);
  if (std::ranges::count(recoded, 0) == 0) return;
  std::vector<std::string> used;
  for (std::size_t level = 0; level < recoded.size(); ++level) {
    if (std::exchange(recoded[level], used.size()) != 0) used.push_back(std::move(factor.levels[level]));
  }
  for (std::int32_t& code : factor.codes) code = recoded[code];
  factor.levels = std::move(used);
}

void check_levels(const Variable& factor, const Expression& node, Role role, const Frame& frame) {
  const std::size_t levels = factor.levels.size();
  // The first member that has a row gives the example.
  if (role == Role::grouping || factor.codes.empty()) return;
  const std::string example = quote(factor.levels[factor.codes[0]]);
  if (levels == 1) {
    throw InputError(
        fmt::format("{} has only one level, {}, in the rows that are used. {}.", quote(factor.label), example,
                    role != Role::predictor ? "A response needs at least two"
                                            : "Leave it out of the formula, as in y ~ . - " + factor.label));
  }
  const bool sparse = levels >= sparse_identifier_levels && 2 * levels > frame.team_rows();
  if (role == Role::predictor && node.kind == Expression::Kind::name &&
      (sparse || levels >= identifier_levels)) {
    throw InputError(fmt::format(
        "Column {0} looks like an identifier: it has {1} different texts in {2} rows, such as {3} in row "
        "{4}. Leave it out, as in y ~ . - {5}, or write factor({5}) if each should have its own coefficient.",
        quote(node.text), levels, frame.team_rows(), example, frame.row_number(0), factor.label));
  }
}

void use_fitted_levels(Variable& factor, const std::vector<std::string>& fitted, const Frame& frame) {
  const std::vector<std::int32_t> places = match_levels(factor.levels, fitted, factor.has_numeric_levels);
  for (std::size_t row = 0; row < factor.codes.size(); ++row) {
    const std::int32_t code = std::exchange(factor.codes[row], places[factor.codes[row]]);
    if (places[code] >= 0) continue;
    const std::vector<std::string_view> names(fitted.begin(), fitted.end());
    throw InputError(
        fmt::format("In row {}, {} is {}, a level that the fit never saw (the nearest are {}). Correct or "
                    "remove the row.",
                    frame.row_number(row), quote(factor.label), quote(factor.levels[code]),
                    nearest_names(factor.levels[code], names)));
  }
  factor.levels = fitted;
}

/// `fitted` has the levels that a fit found, or is null.
void set_factor(Variable& variable, TableColumn value, const Expression& node, Role role, const Frame& frame,
                const std::vector<std::string>* fitted) {
  if (!value.doubt.empty()) throw InputError(value.doubt);
  variable.codes = std::move(value.codes);
  variable.levels = std::move(value.levels);
  frame.keep_complete_rows(variable.codes);
  const auto bad = std::ranges::find(variable.codes, -1);
  if (bad != variable.codes.end()) {
    throw InputError(fmt::format(
        "{} is undefined in row {}. Correct or remove the row, or change the expression to cover it.",
        quote(variable.label), frame.row_number(bad - variable.codes.begin())));
  }
  if (fitted != nullptr) {
    use_fitted_levels(variable, *fitted, frame);
  } else if (value.type != ColumnType::logical) {
    drop_unused_levels(variable, frame.team());
    check_levels(variable, node, role, frame);
  }
}

const std::vector<std::string>* fitted_levels(const Coding* stored, const std::string& label, Role role) {
  if (stored == nullptr || role == Role::grouping || role == Role::weights) return nullptr;
  const auto entry = stored->levels.find(label);
  return entry == stored->levels.end() ? nullptr : &entry->second;
}

/// The alphabetical order of words such as low, medium and high would give a wrong model.
[[noreturn]] void throw_unordered_error(const Variable& response, const Expression& node) {
  constexpr std::size_t max_listed_levels = 20;
  const bool is_wrapped = is_factor_call(node) && node.operands[0].tag.empty();
  std::string levels;
  for (std::size_t index = 0; index < std::min(response.levels.size(), max_listed_levels); ++index) {
    levels += (index == 0 ? "" : ", ") +
              label_of({.kind = Expression::Kind::string, .text = response.levels[index]});
  }
  throw InputError(
      fmt::format("The ordinal response {} is text with no declared order. Write it as factor({}, levels = "
                  "c({}{})), with "
                  "the levels rearranged from lowest to highest. An ordered categorical of a data frame also "
                  "declares one.",
                  quote(response.label), label_of(is_wrapped ? node.operands[0] : node), levels,
                  response.levels.size() > max_listed_levels ? ", ..." : ""));
}

/// Only a predictor may have any number of columns. A response may be successes and failures.
void set_columns(Variable& variable, std::vector<TableColumn> values, const Expression& node, Role role,
                 const Evaluation& evaluation) {
  if (role == Role::response && (values.size() > 2 || (node.is_call("cbind") && values.size() < 2)))
    evaluation.fail(node, "cbind() takes two columns: successes and failures.");
  for (TableColumn& value : values) {
    variable.column_names.push_back(value.name);
    variable.columns.push_back(evaluation.numbers(std::move(value), node));
  }
}

}  // namespace

Variable make_variable(const Formula& formula, const Expression& node, Role role, Frame& frame,
                       const Coding& coding, bool fitting) {
  const Coding* const stored = fitting ? nullptr : &coding;
  Variable variable{.label = label_of(node)};
  if (stored != nullptr) variable.constants = stored->constants;
  Evaluation evaluation(formula, frame, variable.constants, !fitting, coding.options.revision);
  const std::vector<std::string>* fitted = fitted_levels(stored, variable.label, role);
  const bool as_levels = fitted != nullptr || role == Role::grouping || role == Role::categories;
  const auto check_varies = [&](std::size_t size) {
    if (size != frame.all_rows()) evaluation.fail(node, "this is the same in every row. Use a column in it.");
  };
  const Expression& expression = role == Role::offset ? *evaluation.arguments(node, 1, {"x"})[0] : node;
  std::vector<TableColumn> columns;
  if (role == Role::predictor || role == Role::response) {
    columns = evaluation.evaluate_columns(expression);
  } else {
    columns.push_back(evaluation.evaluate_single_column(expression));
  }
  const bool needs_numbers = role == Role::offset || role == Role::weights || !fitting;
  if (columns.size() > 1 || (!as_levels && (columns[0].type == ColumnType::numeric || needs_numbers))) {
    set_columns(variable, std::move(columns), expression, role, evaluation);
    if (std::vector<double>& values = variable.columns[0]; role == Role::offset && values.size() == 1)
      values.resize(frame.all_rows(), double{values[0]});
  } else {
    TableColumn value = std::move(columns[0]);
    check_varies(value.size());
    // A stray word among a response's numbers is a fault, but among a group's names it is one more name.
    const bool doubted = role == Role::categories && fitted == nullptr && !value.doubt.empty();
    if (as_levels && !doubted) value = as_factor(evaluation, std::move(value), node);
    const bool is_ordered = value.is_ordered;
    variable.has_numeric_levels = evaluation.has_numeric_levels() || coding.options.revision < 2;
    set_factor(variable, std::move(value), node, role, frame, fitted);
    if (fitting && role == Role::categories && coding.options.cutpoints && coding.options.revision > 1 &&
        !is_ordered)
      throw_unordered_error(variable, node);
  }
  for (std::vector<double>& values : variable.columns) {
    check_varies(values.size());
    frame.keep_complete_rows(values);
    check_finite(values, node, frame);
  }
  if (role == Role::weights) check_weights(variable.columns[0], node, frame);
  return variable;
}

}  // namespace halfturn
