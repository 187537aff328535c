// The candidates are the last row, and the row with the largest value in the first column.
#include "design/total_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "base/collective.hpp"
#include "base/text.hpp"
#include "halfturn/error.hpp"

namespace halfturn {
namespace {

/// The number of non-zero terms, over all columns, below which a match may be a coincidence.
constexpr double min_term_count = 12;
/// Relative. A spreadsheet adds numbers before it rounds them for export.
constexpr double tolerance = 3e-4;

/// The number of non-zero terms if the value in the candidate row is their sum, and otherwise 0. `candidate`
/// is the row's index on the member that has it.
double count_summed_terms(const std::vector<double>& values, std::optional<std::size_t> candidate,
                          Team& team) {
  const double total = first_value(team, std::span(values).subspan(candidate.value_or(0), candidate ? 1 : 0));
  std::array<double, 3> sums{};
  auto& [sum, term_count, large_count] = sums;
  for (std::size_t row = 0; row < values.size() && large_count == 0; ++row) {
    if (row == candidate || !(std::abs(values[row]) > 0)) continue;
    sum += values[row];
    ++term_count;
    // In a series such as 1, 2, 4, 8, the last value is about the sum of the others too.
    if (2.5 * std::abs(values[row]) > std::abs(total)) ++large_count;
  }
  team.sum(sums);
  return large_count == 0 && std::abs(sum - total) <= tolerance * std::abs(total) ? term_count : 0;
}

/// `row_number` counts the rows of the whole table from 1.
void check_candidate(const Frame& frame, std::span<const TableColumn* const> columns, std::size_t row_number,
                     std::size_t max_mismatch_count) {
  const std::size_t index = row_number - 1 - frame.rows_before();
  const auto candidate = index < frame.all_rows() ? std::optional(index) : std::nullopt;
  std::vector<std::string_view> names;
  double term_count = 0;
  std::size_t mismatch_count = 0;
  for (const TableColumn* column : columns) {
    const double count = count_summed_terms(column->values, candidate, frame.team());
    if (count == 0 && ++mismatch_count > max_mismatch_count) return;
    if (count > 0) names.emplace_back(column->name);
    term_count += count;
  }
  if (term_count < min_term_count) return;
  throw InputError(fmt::format(
      "Row {} is the total of all other rows in {}. Remove it, or use --keep-totals if it is an observation.",
      row_number, listed(names.size(), 5, [&](std::size_t name) { return quote(names[name]); })));
}

}  // namespace

void check_total_row(const Frame& frame, std::span<const std::string> columns) {
  std::vector<const TableColumn*> numeric;
  for (const TableColumn& column : frame.table().columns) {
    // A column of labels has no total.
    if (column.type == ColumnType::numeric && column.levels.empty() &&
        std::ranges::binary_search(columns, column.name))
      numeric.push_back(&column);
  }
  if (numeric.empty()) return;
  struct Candidates {
    double largest_value = 0;
    std::size_t largest_row = 0;
    std::size_t last_row = 0;
  } own;
  for (std::size_t row = 0; row < frame.rows(); ++row) {
    own.last_row = frame.row_number(row);
    const double value = std::abs(numeric[0]->values[own.last_row - 1 - frame.rows_before()]);
    if (value > own.largest_value) own = {value, own.last_row, own.last_row};
  }
  const std::vector<Candidates> all = gather_each(frame.team(), own);
  check_candidate(frame, numeric, std::ranges::max(all, {}, &Candidates::last_row).last_row,
                  numeric.size() / 2);
  check_candidate(frame, numeric, std::ranges::max(all, {}, &Candidates::largest_value).largest_row, 0);
}

}  // namespace halfturn
