// Textbook densities over a dense design matrix.
#include "support/regressions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/iota.hpp"
#include "design/build.hpp"
#include "halfturn/abilities.hpp"
#include "halfturn/random.hpp"

namespace halfturn::testing {
namespace {

long double log_normal_cdf(long double x) { return std::log(std::erfc(-x / std::sqrt(2.0L)) / 2); }

double draw_response(const std::string& family, Random& random) {
  if (family == "bernoulli" || family == "probit") return random.uniform() < 0.3 ? 1 : 0;
  if (family == "binomial") return std::floor(random.uniform(0, 4));
  if (family == "poisson" || family == "negbinomial") return std::floor(std::exp(1 + 1.5 * random.normal()));
  return family == "gamma" ? 3 * random.exponential() : 50 + 4 * random.normal();
}

}  // namespace

Problem with_rare_levels() {
  Problem problem = generate("bernoulli", {.rows = 6000, .continuous = 8, .terms = "."});
  std::vector<std::string> levels(6000, "a");
  for (std::size_t row = 0; row < 30; ++row) levels[row] = std::string(1, static_cast<char>('b' + row / 6));
  problem.table.columns.push_back(TableColumn::text("level", levels));
  problem.options.prior_scale = 0.2;
  return problem;
}

std::pair<long double, long double> mean_and_sd(const std::vector<double>& values) {
  const long double mean = std::accumulate(values.begin(), values.end(), 0.0L) / values.size();
  long double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (values.size() - 1))};
}

Problem generate(const std::string& family, const Shape& shape, std::uint64_t seed) {
  Random random(seed);
  Problem problem;
  const auto draw_column = [&](auto draw) {
    std::vector<decltype(draw())> values(shape.rows);
    for (auto& value : values) value = draw();
    return values;
  };
  const auto add = [&](std::string name, auto draw) {
    problem.table.columns.push_back(TableColumn::numeric(std::move(name), draw_column(draw)));
  };
  const auto add_factor = [&](std::string name, int levels) {
    const auto level = [&] {
      return "l" + std::to_string(static_cast<int>(levels * std::pow(random.uniform(), 2)));
    };
    problem.table.columns.push_back(TableColumn::text(std::move(name), draw_column(level)));
  };
  add("y", [&] { return draw_response(family, random); });
  for (std::size_t j = 0; j < shape.continuous; ++j)
    add("x" + std::to_string(j), [&] { return 1.0 + j % 3 * (2 + random.normal()) + random.normal(); });
  if (shape.terms != ".") {
    add("rare", [&] { return random.uniform() < 0.1 ? random.exponential() : 0.0; });
    add("whole", [&] { return std::floor(random.uniform(3, 6)); });
    add("e", [&] { return random.uniform(-0.5, 0.5); });
    add("w", [&] { return std::floor(random.uniform(0, 5)) / 2; });
    add("misses", [&] { return std::floor(random.uniform(0, 3)); });
    add_factor("f", 4);
    add_factor("g", 40);
  }
  problem.options = {.formula = (family == "binomial" ? "cbind(y, misses) ~ " : "y ~ ") + shape.terms,
                     .family = family == "probit" ? "bernoulli" : family,
                     .link = family == "probit" ? family : "",
                     .weights = shape.weighted ? "w" : ""};
  return problem;
}

NaiveDensity::NaiveDensity(const Problem& problem) : options_(problem.options) {
  Design design = build_design(options_.formula, problem.table, {options_.weights});
  intercept_ = design.intercept;
  columns_.assign(design.columns.size(), std::vector<double>(design.rows));
  for (const DenseColumn& column : design.dense) columns_[column.column] = column.values;
  for (const IndexedColumns& group : design.indexed) {
    if (!intercept_ && group.values.empty() && std::ranges::count(group.index, group.width) == 0) {
      indicators_.resize(group.width);
      fill_consecutive(indicators_, group.first);
    }
    for (std::size_t row = 0; row < design.rows; ++row) {
      if (group.index[row] == group.width) continue;
      columns_[group.first + group.index[row]][row] = group.values.empty() ? 1 : group.values[row];
    }
  }
  response_ = design.response.values;
  failures_ = design.response.failures;
  (offset_ = design.offset).resize(design.rows, 0);
  (weights_ = design.weights).resize(design.rows, 1);
}

long double naive_row_term(const RegressionOptions& options, long double y, long double failures,
                           long double predictor, std::span<const double> scales) {
  const std::string& family = options.family;
  const long double mean = std::exp(predictor);
  if (family == "poisson") return y * predictor - mean;
  if (scales.empty()) {
    if (options.link == "probit")
      return y * log_normal_cdf(predictor) + failures * log_normal_cdf(-predictor);
    return -y * std::log1p(1 / mean) - failures * std::log1p(mean);
  }
  const long double s = scales[0];
  if (family == "negbinomial")
    return std::lgamma(y + s) - std::lgamma(s) + s * std::log(s / (mean + s)) +
           y * std::log(mean / (mean + s));
  if (family == "gamma")
    return s * std::log(s / mean) - std::lgamma(s) + (s - 1) * std::log(y) - s * y / mean;
  const long double z = (y - predictor) / s;
  if (family == "gaussian") return -z * z / 2 - std::log(s);
  const long double nu = scales[1];
  return std::lgamma((nu + 1) / 2) - std::lgamma(nu / 2) - std::log(nu) / 2 - std::log(s) -
         (nu + 1) / 2 * std::log1p(z * z / nu);
}

long double NaiveDensity::log_likelihood(std::span<const double> parameters) const {
  const auto slopes = parameters.subspan(intercept_ ? 1 : 0);
  long double total = 0;
  for (std::size_t row = 0; row < response_.size(); ++row) {
    long double predictor = offset_[row] + (intercept_ ? parameters[0] : 0.0L);
    for (std::size_t j = 0; j < columns_.size(); ++j)
      predictor += static_cast<long double>(slopes[j]) * columns_[j][row];
    const double failures = failures_.empty() ? 1 - response_[row] : failures_[row];
    total += weights_[row] *
             naive_row_term(options_, response_[row], failures, predictor, slopes.subspan(columns_.size()));
  }
  return total;
}

std::pair<long double, long double> get_naive_location_and_scale(const std::string& family,
                                                                 std::vector<double> response,
                                                                 const std::vector<double>& offset,
                                                                 const std::vector<double>& weights) {
  long double count = 0;
  long double exposure = 0;
  long double ratios = 0;
  for (std::size_t row = 0; row < response.size(); ++row) {
    count += weights[row] * response[row];
    exposure += weights[row] * std::exp(offset[row]);
    ratios += weights[row] * response[row] / std::exp(offset[row]);
    response[row] -= offset[row];
  }
  if (family == "gaussian" || family == "student_t") return mean_and_sd(response);
  if (family == "gamma") return {std::log(ratios / std::accumulate(weights.begin(), weights.end(), 0.0L)), 1};
  if (family == "poisson" || family == "negbinomial") return {std::log((count + 0.5) / exposure), 1};
  return {-mean_and_sd(offset).first, 1};
}

long double get_naive_scale_prior(const std::string& family, std::span<const double> scales, long double s) {
  if (scales.empty()) return 0;
  if (family == "gamma" || family == "negbinomial")
    return -1 / std::sqrt(scales[0]) - 1.5 * std::log(scales[0]);
  return -scales[0] / s + (scales.size() == 2 ? std::log(scales[1]) - scales[1] / 10 : 0);
}

long double NaiveDensity::log_prior(std::span<const double> parameters) const {
  auto [m, s] = get_naive_location_and_scale(options_.family, response_, offset_, weights_);
  const long double rows = response_.size();
  const bool through_origin = !intercept_ && indicators_.empty();
  if (through_origin)
    s = std::hypot(
        m,
        s * (options_.family == "gaussian" || options_.family == "student_t" ? std::sqrt(1 - 1 / rows) : 1));
  const auto slopes = parameters.subspan(intercept_ ? 1 : 0);
  // With one indicator for each level, the first is the intercept, and the others differ from it by slopes.
  const long double intercept = indicators_.empty() ? parameters[0] : slopes[indicators_.front()];
  long double total = 0;
  long double centred = intercept;
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    const auto [mean, sd] = mean_and_sd(columns_[j]);
    const long double slope = slopes[j] - (std::ranges::count(indicators_, j) > 0 ? intercept : 0);
    const long double spread = through_origin ? std::hypot(mean, sd * std::sqrt(1 - 1 / rows))
                               : sd > 0       ? sd
                                              : 1;
    centred += mean * slope;
    total -= std::pow(slope * spread / (options_.prior_scale * s), 2) / 2;
  }
  if (!through_origin) total -= std::pow((centred - m) / (2.5L * s), 2) / 2;
  return total + get_naive_scale_prior(options_.family, slopes.subspan(columns_.size()), s);
}

std::vector<double> scatter(const Model& model, std::size_t count, double spread, std::uint64_t seed) {
  const std::size_t dimension = model.dimension();
  std::vector<double> positions(count * dimension);
  for (std::size_t i = 0; i < count; ++i)
    model.ability<HasGuess>()->guess({&positions[i * dimension], dimension});
  Random random(seed);
  for (double& coordinate : positions) coordinate += spread * random.normal();
  return positions;
}

std::vector<double> report(const Model& model, std::span<const double> position, std::uint64_t seed) {
  std::vector<double> row(model.columns().size());
  model.make_evaluator(serial_executor())->report(position, {&seed, 1}, row);
  return row;
}

Results evaluate(const Model& model, std::span<const double> positions, bool rough, Executor& executor) {
  const std::size_t count = positions.size() / model.dimension();
  Results results{std::vector<double>(count), std::vector<double>(positions.size())};
  model.make_evaluator(executor)->evaluate({count, positions, results.values, results.gradients, rough});
  return results;
}

}  // namespace halfturn::testing
