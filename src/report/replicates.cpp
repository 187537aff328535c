// Gathers replicated data sets: simulated for a regression, or read from another model's draws.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/sums.hpp"
#include "base/iota.hpp"
#include "base/text.hpp"
#include "halfturn/error.hpp"
#include "halfturn/predict.hpp"
#include "halfturn/random.hpp"
#include "model/column_names.hpp"
#include "model/initial_values.hpp"
#include "predict/record.hpp"
#include "predict/rows.hpp"
#include "report/sections.hpp"

namespace halfturn::report {
namespace {

constexpr std::size_t most_data_sets = 400;
constexpr std::size_t most_rows = 10'000;

/// All rows, or one at random from each of most_rows equal stretches.
std::vector<std::size_t> sample_rows(std::vector<std::size_t> rows) {
  if (rows.size() <= most_rows) return rows;
  Random random;
  std::vector<std::size_t> chosen(most_rows);
  for (std::size_t k = 0; k < most_rows; ++k) {
    const std::size_t first = k * rows.size() / most_rows;
    chosen[k] = rows[first + random.bits() % ((k + 1) * rows.size() / most_rows - first)];
  }
  return chosen;
}

std::size_t commonest_category(const Replicates& replicates) {
  std::vector<double> counts(replicates.categories.size());
  for (std::size_t i = 0; i < replicates.observed.size(); ++i) {
    counts[static_cast<std::size_t>(replicates.observed[i])] += replicates.weights[i];
  }
  return std::ranges::max_element(counts) - counts.begin();
}

/// The name less its ending, if it has one that marks replicates.
std::string stem_of(std::string_view variable) {
  if (variable == "yrep") return "y";
  for (const std::string_view ending : {"_rep", "_pred", "_sim", "_ppc"}) {
    if (variable.ends_with(ending)) return std::string(variable.substr(0, variable.size() - ending.size()));
  }
  return {};
}

/// The data's entries that have the same indices as the columns.
std::vector<double> read_observed(const Fit& fit, std::span<const std::size_t> columns,
                                  const std::string& name, std::string_view json) {
  std::vector<Column> entries;
  for (const std::size_t k : columns) {
    const std::string& column = fit.draws.columns()[k].name;
    entries.push_back({name + column.substr(variable_of(column).size())});
  }
  std::vector<double> values(1, NAN);
  try {
    values = read_initial_values(json, entries);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): its words are about initial values.
  }
  if (std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) return values;
  throw InputError(
      fmt::format("The data is not a JSON object with a variable {} of the same shape as its replicates. "
                  "Give the fit's data, and name the observations in it with --observed.",
                  quote(name)));
}

}  // namespace

std::string find_replicates(const Draws& draws) {
  for (const Column& column : draws.columns()) {
    const std::string_view variable = variable_of(column.name);
    if (variable != column.name && !stem_of(variable).empty()) return std::string(variable);
  }
  return {};
}

Replicates replicate_regression(const Fit& fit, Table table, Executor& executor) {
  const Predictor predictor(fit, std::move(table), {.observed = true, .draws = most_data_sets}, executor);
  std::vector<std::size_t> rows(predictor.rows());
  fill_consecutive(rows, 0);
  std::erase_if(rows, [&](std::size_t row) { return predictor.observed(row).weight == 0; });
  Replicates result{predictor.response_label(), rows.size(), predictor.draws(),
                    prediction::read_record(fit).prior_only, predictor.categories()};
  rows = sample_rows(std::move(rows));
  for (const std::size_t row : rows) {
    result.observed.push_back(predictor.observed(row).response);
    result.weights.push_back(predictor.observed(row).weight);
  }
  if (!result.categories.empty()) result.category = commonest_category(result);
  result.expected.resize(rows.size());
  result.values.resize(result.count * rows.size());
  prediction::for_rows(executor, rows.size(), result.count, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      predictor.visit(Quantity::mean, rows[i], 1, [&](std::size_t row, std::size_t output, auto draws) {
        if (output == result.category)
          result.expected[i] = analysis::mean_of(draws) * predictor.observed(row).trials;
      });
      predictor.visit(Quantity::response, rows[i], 1, [&](std::size_t, std::size_t, auto draws) {
        for (std::size_t k = 0; k < draws.size(); ++k) result.values[k * rows.size() + i] = draws[k];
      });
    }
  });
  return result;
}

Replicates replicate_variable(const Fit& fit, const ReportOptions& options) {
  const Draws& draws = fit.draws;
  const std::string variable = options.replicates.empty() ? find_replicates(draws) : options.replicates;
  const std::vector<std::size_t> columns = columns_of(draws.columns(), variable);
  if (columns.empty()) {
    throw InputError(fmt::format(
        "The fit has no variable {} of replicated data. Have the model report one (in Stan, as a generated "
        "quantity), or name it with --replicates.",
        variable.empty() ? "such as y_rep" : quote(variable)));
  }
  if (options.data_json.empty()) {
    throw InputError(fmt::format("To check {} against the observations, give the model's data with --data.",
                                 quote(variable)));
  }
  const std::size_t all = draws.chains() * draws.length();
  Replicates result{options.observed.empty() ? stem_of(variable) : options.observed, columns.size(),
                    std::min(all, most_data_sets)};
  const std::vector<double> observed = read_observed(fit, columns, result.label, options.data_json);
  std::vector<std::size_t> rows(columns.size());
  fill_consecutive(rows, 0);
  rows = sample_rows(std::move(rows));
  for (const std::size_t row : rows) result.observed.push_back(observed[row]);
  result.weights.assign(rows.size(), 1);
  result.expected.resize(rows.size());
  for (std::size_t k = 0; k < result.count; ++k) {
    const std::size_t draw = k * all / result.count;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      result.values.push_back(draws.value(columns[rows[i]], draw / draws.length(), draw % draws.length()));
      result.expected[i] += result.values.back() / result.count;
    }
  }
  return result;
}

}  // namespace halfturn::report
