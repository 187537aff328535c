// A factor's order counts as declared if it comes from numbers, from `levels =`, or from an ordered column.
#include "design/factors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "base/collective.hpp"
#include "base/text.hpp"
#include "design/coding.hpp"
#include "design/labels.hpp"
#include "table/number.hpp"

namespace halfturn {
namespace {

/// Puts the `first` levels before the others, which become missing unless they are to be kept.
TableColumn reorder(TableColumn factor, const std::vector<std::string>& first, bool keep_others) {
  std::vector<std::string> levels;
  std::unordered_map<std::string_view, std::int32_t> places;
  const auto add = [&](const std::string& level) {
    if (places.try_emplace(level, levels.size()).second) levels.push_back(level);
  };
  std::ranges::for_each(first, add);
  if (keep_others) std::ranges::for_each(factor.levels, add);
  std::vector<std::int32_t> recoded{-1};
  for (const std::string& level : factor.levels)
    recoded.push_back(places.contains(level) ? places[level] : -1);
  for (std::int32_t& code : factor.codes) code = recoded[code + 1];
  return TableColumn::categorical("", std::move(factor.codes), std::move(levels));
}

TableColumn sort_levels(TableColumn factor) {
  std::vector<std::string> levels = factor.levels;
  std::ranges::sort(levels);
  factor = reorder(std::move(factor), levels, false);
  factor.is_ordered = false;
  return factor;
}

/// For each row, the number of its level; NaN if it is missing.
std::vector<double> map_levels(const TableColumn& factor, const std::vector<double>& numbers) {
  std::vector<double> values(factor.codes.size());
  std::ranges::transform(factor.codes, values.begin(),
                         [&](std::int32_t code) { return code < 0 ? NAN : numbers[code]; });
  return values;
}

}  // namespace

TableColumn as_factor(Evaluation& evaluation, TableColumn value, const Expression& node) {
  if (value.type != ColumnType::numeric || !value.levels.empty()) {
    TableColumn factor = TableColumn::categorical("", std::move(value.codes), std::move(value.levels));
    factor.is_ordered = value.type != ColumnType::categorical || value.is_ordered;
    return factor;
  }
  std::unordered_map<double, std::int32_t> places;
  for (const double number : value.values) {
    if (std::isfinite(number)) places.try_emplace(number);
  }
  std::vector<double> distinct;
  distinct.reserve(places.size());
  for (const auto& [number, place] : places) distinct.push_back(number);
  std::ranges::sort(distinct);
  std::vector<std::string> levels;
  for (const double number : gather_distinct(evaluation.team(), std::move(distinct))) {
    if (std::abs(number) >= 1e15) {
      evaluation.fail(node,
                      "floating-point numbers of more than 15 digits cannot be told apart as levels. "
                      "Store the column as text or integers, and use it without arithmetic.");
    }
    std::string label = evaluation.format_level(number);
    if (levels.empty() || levels.back() != label) levels.push_back(std::move(label));
    places[number] = levels.size() - 1;
  }
  std::vector<std::int32_t> codes(value.values.size());
  std::ranges::transform(value.values, codes.begin(),
                         [&](double number) { return std::isfinite(number) ? places[number] : -1; });
  return TableColumn::categorical("", std::move(codes), std::move(levels));
}

TableColumn call_factor(Evaluation& evaluation, const Expression& call) {
  const auto arguments = evaluation.arguments(call, 1, {"x", "levels", "ordered"});
  if (arguments[2] != nullptr && arguments[2]->tag.empty())
    evaluation.fail(*arguments[2], "levels cannot be given other labels. Rename them in the table.");
  TableColumn value = evaluation.value(*arguments[0]);
  if (arguments[1] == nullptr) return as_factor(evaluation, std::move(value), call);
  if (!is_string_list(*arguments[1])) discard_labels(value);
  value = as_factor(evaluation, std::move(value), call);
  const std::vector<std::string> levels = resolve_levels(evaluation.texts(*arguments[1]), value.levels);
  return reorder(std::move(value), levels, false);
}

TableColumn call_relevel(Evaluation& evaluation, const Expression& call) {
  const auto arguments = evaluation.arguments(call, 2, {"x", "ref"});
  TableColumn categories = as_factor(evaluation, evaluation.value(*arguments[0]), call);
  const Expression& reference = *arguments[1];
  const std::vector<std::string_view> levels(categories.levels.begin(), categories.levels.end());
  const std::vector<std::string> first = resolve_levels({reference.text}, categories.levels);
  const bool known = evaluation.new_data() || std::ranges::count(levels, first[0]) > 0;
  if (reference.kind != Expression::Kind::string || !known) {
    evaluation.fail(reference, fmt::format("this must be a level, in quotes. The nearest are {}.",
                                           nearest_names(reference.text, levels)));
  }
  // With two levels, the reference fixes the whole order.
  const bool is_ordered = categories.is_ordered || levels.size() <= 2;
  categories = reorder(std::move(categories), first, true);
  categories.is_ordered = is_ordered;
  return categories;
}

TableColumn call_as_character(Evaluation& evaluation, const Expression& call) {
  TableColumn factor =
      as_factor(evaluation, evaluation.value(*evaluation.arguments(call, 1, {"x"})[0]), call);
  return sort_levels(std::move(factor));
}

std::vector<double> get_level_numbers(Evaluation& evaluation, const TableColumn& factor,
                                      const Expression& call) {
  std::vector<double> numbers;
  for (const std::int32_t index : match_levels(
           factor.levels, evaluation.get_fitted_levels(call, factor.levels), evaluation.has_numeric_levels()))
    numbers.push_back(index < 0 ? NAN : index + 1.0);
  return map_levels(factor, numbers);
}

std::vector<double> parse_levels(const TableColumn& factor) {
  std::vector<double> numbers;
  numbers.reserve(factor.levels.size());
  for (const std::string& level : factor.levels) numbers.push_back(parse_number(level).value_or(NAN));
  return map_levels(factor, numbers);
}

SharedCodes encode_together(const TableColumn& left, const TableColumn& right) {
  SharedCodes shared;
  std::unordered_map<std::string_view, double> indices;
  const auto encode = [&](const TableColumn& factor) {
    std::vector<double> numbers;
    for (const std::string& level : factor.levels) {
      const auto [entry, added] = indices.try_emplace(level, indices.size());
      if (added) shared.levels.push_back(level);
      numbers.push_back(entry->second);
    }
    return map_levels(factor, numbers);
  };
  shared.left = encode(left);
  shared.right = encode(right);
  return shared;
}

TableColumn make_sorted_factor(const std::vector<double>& indices, std::vector<std::string> levels) {
  std::vector<std::int32_t> codes(indices.size());
  std::ranges::transform(indices, codes.begin(), [](double index) { return std::isnan(index) ? -1 : index; });
  return sort_levels(TableColumn::categorical("", std::move(codes), std::move(levels)));
}

}  // namespace halfturn
