// Leaves out each observation in turn, from a regression's rows or from a variable of the draws.
#include "halfturn/loo.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "analysis/mixing.hpp"
#include "analysis/sums.hpp"
#include "base/text.hpp"
#include "halfturn/error.hpp"
#include "halfturn/predict.hpp"
#include "io/run_json.hpp"
#include "model/column_names.hpp"
#include "predict/loo.hpp"
#include "predict/psis.hpp"
#include "predict/record.hpp"
#include "predict/rows.hpp"
#include "table/number.hpp"

namespace halfturn {
namespace prediction {

Estimate total_of(std::span<const double> terms) {
  const auto count = static_cast<double>(terms.size());
  return {analysis::mean_of(terms) * count, std::sqrt(analysis::variance_of(terms) * count)};
}

}  // namespace prediction

namespace {

using namespace prediction;

std::size_t count_of(const Draws& draws) { return draws.chains() * draws.length(); }

/// Calls visit(k, values) for `count` of `columns` from `first` on. Neighbours are read together, since they
/// share cache lines.
template <class Visit>
void visit_columns(const Draws& draws, std::span<const std::size_t> columns, std::size_t first,
                   std::size_t count, const Visit& visit) {
  const std::size_t size = count_of(draws);
  const std::size_t together = std::min<std::size_t>(8, count);
  std::vector<double> values(together * size);
  for (std::size_t k = first, run = 0; k < first + count; k += run) {
    run = 1;
    while (run < together && k + run < first + count && columns[k + run] == columns[k] + run) ++run;
    draws.read_columns(columns[k], run, values);
    for (std::size_t j = 0; j < run; ++j)
      visit(k + j, std::span<const double>(values).subspan(j * size, size));
  }
}

/// Sets the relative efficiency from the parameters' half-chains, and warns if those disagree.
void judge_mixing(const Draws& draws, std::string_view skipped, Loo& result, Executor& executor) {
  const std::size_t half = draws.length() / 2;
  std::vector<std::size_t> columns;
  for (std::size_t k = 0; k < draws.columns().size(); ++k) {
    if (variable_of(draws.columns()[k].name) != skipped) columns.push_back(k);
  }
  if (half < 2) return;
  std::vector<double> sizes(columns.size());
  std::vector<double> rhats(columns.size());
  for_rows(executor, columns.size(), result.draws, [&](std::size_t first, std::size_t count) {
    analysis::Mixing mixing(2 * draws.chains(), half);
    std::vector<double> halves(2 * draws.chains() * half);
    visit_columns(draws, columns, first, count, [&](std::size_t k, std::span<const double> values) {
      for (std::size_t chain = 0; chain < draws.chains(); ++chain) {
        const auto own = values.subspan(chain * draws.length(), draws.length());
        std::ranges::copy(own.last(half), std::ranges::copy(own.first(half), &halves[2 * chain * half]).out);
      }
      mixing.load(halves, std::identity());
      rhats[k] = mixing.rhat();
      sizes[k] = std::isfinite(analysis::mean_of(values)) ? mixing.ess() : NAN;
    });
  });
  std::erase_if(sizes, [](double size) { return !(size > 0); });
  if (draws.chains() > 1 && !sizes.empty())
    result.relative_efficiency = analysis::mean_of(sizes) / result.draws;
  if (half >= 50 && std::ranges::any_of(rhats, [](double rhat) { return rhat > 1.1; })) {
    result.warnings.emplace_back(
        "high_rhat",
        "The chains disagree (R-hat is above 1.1), so do not trust these figures. See the fit's summary.");
  }
}

Loo begin(const Fit& fit, const LooOptions& options, Executor& executor) {
  Loo result{.draws = count_of(fit.draws)};
  if (result.draws < fewest_loo_draws) {
    throw InputError(
        fmt::format("The fit has {}, and leave-one-out needs at least {}; a thousand or more serve "
                    "well. Raise --draws.",
                    counted(result.draws, "draw"), fewest_loo_draws));
  }
  if (const auto given = options.relative_efficiency; given && !(*given > 0 && std::isfinite(*given))) {
    throw InputError(fmt::format("The relative efficiency is {}, but it must be positive.", *given));
  }
  judge_mixing(fit.draws, options.variable, result, executor);
  result.relative_efficiency = options.relative_efficiency.value_or(result.relative_efficiency);
  result.k_limit = std::min(0.7, 1 - 1 / std::log10(result.draws));
  if (!fit.run.exact)
    result.warnings.emplace_back("approximate", "The draws are approximate, and so are these figures.");
  return result;
}

std::string unreliable_warning(const Loo& result, std::vector<LooPoint> points) {
  constexpr std::size_t shown = 3;
  std::ranges::stable_sort(points, std::greater(), &LooPoint::pareto_k);
  std::vector<std::string> worst;
  for (const LooPoint& point : std::span(points).first(std::min(shown, points.size()))) {
    worst.push_back(fmt::format("{} {}: {:.2f}", result.data.values.empty() ? "entry" : "row", point.row,
                                point.pareto_k));
  }
  return fmt::format(
      "Pareto k is above {:.2g} for {} of {} observations ({}{}). Each sways the fit so much that leaving it "
      "out cannot be estimated reliably, and elpd is probably too high. {}",
      result.k_limit, points.size(), result.points.size(), fmt::join(worst, ", "),
      points.size() > shown ? ", ..." : "",
      points[0].pareto_k <= 0.7
          ? "Raise --draws."
          : "Check those observations, try a family with heavier tails or tighter priors, or "
            "score held-out data instead.");
}

Loo finish(Loo result) {
  std::vector<double> elpds;
  std::vector<double> ps;
  std::vector<LooPoint> unreliable;
  for (const LooPoint& point : result.points) {
    if (std::isnan(point.elpd)) {
      throw InputError(
          fmt::format("The log-likelihood of observation {} is not finite in every draw. Check how the model "
                      "computes it.",
                      point.row));
    }
    elpds.push_back(point.elpd);
    ps.push_back(point.p);
    if (point.pareto_k > result.k_limit) unreliable.push_back(point);
  }
  result.elpd = total_of(elpds);
  result.p = total_of(ps);
  result.unreliable = unreliable.size();
  if (!unreliable.empty())
    result.warnings.emplace_back("high_pareto_k", unreliable_warning(result, std::move(unreliable)));
  return result;
}

/// A category counts as the number that it spells, or else as its alphabetical rank, whatever its place.
LooData data_of(const Predictor& predictor) {
  std::vector<double> numbers;
  for (const std::string& name : predictor.categories()) {
    const auto rank =
        std::ranges::count_if(predictor.categories(), [&](auto& other) { return other < name; });
    numbers.push_back(parse_number(name).value_or(rank));
  }
  LooData data{predictor.response_label(), predictor.table_rows(), predictor.discrete()};
  for (std::size_t row = 0; row < predictor.rows(); ++row) {
    const auto [response, trials, weight] = predictor.observed(row);
    data.values.push_back(numbers.empty() ? response : numbers[static_cast<std::size_t>(response)]);
    data.weights.push_back(weight * trials);
  }
  return data;
}

Loo loo_of_rows(const Fit& fit, Table table, const LooOptions& options, Executor& executor) {
  if (read_record(fit).prior_only) {
    throw InputError("These draws are from the prior alone, so there is nothing to leave out. Fit the data.");
  }
  // First, because it maps stored draws, which begin() would otherwise read a few numbers at a time.
  const Predictor predictor(fit, std::move(table), {.observed = true}, executor);
  Loo result = begin(fit, options, executor);
  result.data = data_of(predictor);
  result.points.resize(predictor.rows());
  for_rows(executor, predictor.rows(), result.draws, [&](std::size_t first, std::size_t count) {
    Psis psis(result.draws, result.relative_efficiency);
    predictor.visit(Quantity::log_likelihood, first, count, [&](std::size_t row, std::size_t, auto values) {
      result.points[row] = psis.leave_out(values);
      result.points[row].row = predictor.table_row(row) + 1;
    });
  });
  return finish(std::move(result));
}

Loo loo_of_variable(const Fit& fit, const LooOptions& options, Executor& executor) {
  const std::vector<std::size_t> columns = columns_of(fit.draws.columns(), options.variable);
  if (columns.empty()) {
    throw InputError(fmt::format(
        "The fit has no variable {}. Have the model report each observation's log-likelihood under that name "
        "(in Stan, as a generated quantity), or name the variable with --variable.",
        quote(options.variable)));
  }
  Loo result = begin(fit, options, executor);
  result.data.checksum = io::find_checksum(fit.model, "data");
  result.points.resize(columns.size());
  for_rows(executor, columns.size(), result.draws, [&](std::size_t first, std::size_t count) {
    Psis psis(result.draws, result.relative_efficiency);
    visit_columns(fit.draws, columns, first, count, [&](std::size_t k, std::span<const double> values) {
      result.points[k] = psis.leave_out(values);
      result.points[k].row = k + 1;
    });
  });
  return finish(std::move(result));
}

}  // namespace

Loo loo(const Fit& fit, const LooOptions& options, Executor& executor) {
  if (!is_regression(fit)) return loo_of_variable(fit, options, executor);
  return loo_of_rows(fit, read_fitted_data(fit, executor), options, executor);
}

Loo loo(const Fit& fit, Table table, const LooOptions& options, Executor& executor) {
  require_fitted_data(fit, table);
  return loo_of_rows(fit, std::move(table), options, executor);
}

}  // namespace halfturn
