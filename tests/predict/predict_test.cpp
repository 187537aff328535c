// Selection, variates, PSIS and the predictor, each against the slow, obvious way.
#include "halfturn/predict.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "base/variates.hpp"
#include "halfturn/loo.hpp"
#include "predict/psis.hpp"
#include "predict/selection.hpp"
#include "support/checks.hpp"
#include "support/refusal.hpp"
#include "support/regressions.hpp"

namespace halfturn::testing {
namespace {

using Draw = std::function<double(Random&)>;

std::vector<double> draw_many(std::size_t count, const Draw& draw) {
  Random random(count);
  std::vector<double> values(count);
  for (double& value : values) value = draw(random);
  return values;
}

TEST(Selection, AgreesWithASort) {
  const std::vector<Draw> laws{
      [](Random& r) { return r.normal(); }, [](Random& r) { return std::exp(40 * r.normal()); },
      [](Random& r) { return std::floor(r.exponential()); },
      [](Random& r) { return 1e308 * r.uniform(-1, 1); }, [](Random&) { return 3.0; }};
  prediction::Selection selection;
  for (const std::size_t count : {4000, 1, 2, 63, 64, 1001}) {
    for (const Draw& law : laws) {
      const std::vector<double> values = draw_many(count, law);
      std::vector<double> sorted = values;
      std::ranges::sort(sorted);
      selection.take(values);
      for (const double p : {0.0, 0.05, 0.5, 0.777, 1.0}) {
        double quantile = p;
        selection.quantiles({&quantile, 1});
        const auto below = static_cast<std::size_t>(p * (count - 1));
        EXPECT_DOUBLE_EQ(quantile, std::lerp(sorted[below], sorted[std::min(below + 1, count - 1)],
                                             p * (count - 1) - below));
      }
      const std::size_t few = count / 20 + 1;
      EXPECT_TRUE(std::ranges::equal(selection.smallest(few), std::span(sorted).first(few)));
    }
  }
}

/// The largest error, in standard errors, of the first three central moments.
double moment_error(const Draw& draw, double mean, double variance, double third) {
  std::array<Mean, 3> moments;
  for (const double value : draw_many(100'000, draw)) {
    for (std::size_t k = 0; k < 3; ++k) moments[k].add(std::pow(value - mean, k + 1));
  }
  return std::max(
      {std::abs(moments[0].z(0)), std::abs(moments[1].z(variance)), std::abs(moments[2].z(third))});
}

TEST(Variates, HaveTheirMoments) {
  for (const double shape : {0.2, 1.0, 7.5, 1e6}) {
    EXPECT_LT(moment_error([&](Random& r) { return draw_gamma(r, shape); }, shape, shape, 2 * shape), z_limit)
        << shape;
  }
  for (const double mean : {0.05, 3.0, 31.0, 33.0, 400.0, 1e12}) {
    EXPECT_LT(moment_error([&](Random& r) { return draw_poisson(r, mean); }, mean, mean, mean), z_limit)
        << mean;
  }
  for (const auto [n, p] : std::vector<std::array<double, 2>>{
           {1, 0.3}, {2, 0.9}, {64, 0.5}, {70, 0.49}, {5000, 0.8}, {1e9, 1e-4}}) {
    const double variance = n * p * (1 - p);
    EXPECT_LT(moment_error([n = n, p = p](Random& r) { return draw_binomial(r, n, p); }, n * p, variance,
                           variance * (1 - 2 * p)),
              z_limit)
        << n;
  }
  EXPECT_LT(moment_error([](Random& r) { return draw_student_t(r, 12); }, 0, 1.2, 0), z_limit);
  // A planted fault: a count that loses one event in four.
  EXPECT_GT(
      moment_error([](Random& r) { return draw_poisson(r, 33) - (r.uniform() < 0.25 ? 1 : 0); }, 33, 33, 33),
      z_fault);
}

/// Draws of a normal mean under a flat prior, with each observation's log-likelihood as `log_lik`.
Fit normal_mean(std::span<const double> y) {
  std::vector<Column> columns{{"mu"}};
  for (std::size_t i = 1; i <= y.size(); ++i) columns.push_back({"log_lik." + std::to_string(i)});
  Fit fit{.draws = Draws(columns, 4, 1001)};
  Random random(3);
  for (std::size_t k = 0; k < 4004; ++k) {
    const std::span row = fit.draws.row(k / 1001, k % 1001).subspan(statistic_names.size());
    row[0] = std::reduce(y.begin(), y.end()) / y.size() + random.normal() / std::sqrt(y.size());
    for (std::size_t i = 0; i < y.size(); ++i)
      row[1 + i] = -(std::pow(y[i] - row[0], 2) + std::log(2 * std::numbers::pi)) / 2;
  }
  return fit;
}

TEST(Loo, MatchesExactLeaveOneOutAndFlagsAnOutlier) {
  std::vector<double> y = draw_many(20, [](Random& r) { return r.normal(); });
  const Loo result = loo(normal_mean(y));
  const double variance = 1 + 1.0 / 19;
  double exact = 0;
  for (const double left_out : y) {
    const double others = (std::reduce(y.begin(), y.end()) - left_out) / 19;
    exact -= (std::pow(left_out - others, 2) / variance + std::log(2 * std::numbers::pi * variance)) / 2;
  }
  // The Monte Carlo error is about 0.01, and the density that leaves nothing out is higher by p, about 1.
  EXPECT_NEAR(result.elpd.value, exact, 0.05);
  EXPECT_GT(result.p.value, 0.5);
  EXPECT_THAT(result.warnings, ::testing::IsEmpty());

  y[6] = 30;
  const Loo swayed = loo(normal_mean(y));
  EXPECT_GT(swayed.points[6].pareto_k, 1);
  EXPECT_THAT(swayed.warnings, ::testing::Contains(::testing::HasSubstr("entry 7")));
}

TEST(Loo, TellsEvenWeightsFromHopelessOnes) {
  prediction::Psis psis(1000, 1);
  std::vector<double> values(1000, -2.5);
  const LooPoint even = psis.leave_out(values);
  EXPECT_NEAR(even.elpd, -2.5, 1e-13);
  EXPECT_TRUE(std::isnan(even.pareto_k));
  values[17] = -5000;
  const LooPoint hopeless = psis.leave_out(values);
  EXPECT_NEAR(hopeless.elpd, -5000 + std::log(1000), 0.2);
  EXPECT_EQ(hopeless.pareto_k, INFINITY);
  values[17] = -INFINITY;
  EXPECT_TRUE(std::isnan(psis.leave_out(values).elpd));
}

TEST(Compare, StacksFitsThatEachPredictAShare) {
  std::vector<Loo> fits(3);
  for (std::size_t i = 0; i < 100; ++i) {
    fits[0].points.push_back({i + 1, i < 30 ? -1.0 : -900.0});
    fits[1].points.push_back({i + 1, i < 30 ? -900.0 : -1.0});
    fits[2].points.push_back({i + 1, -20.0});
  }
  for (Loo& fit : fits) {
    for (const LooPoint& point : fit.points) fit.elpd.value += point.elpd;
  }
  const Comparison result = compare(fits, std::vector<std::string>{"few", "most", "even"});
  ASSERT_EQ(result.fits[0].name, "even");
  EXPECT_NEAR(result.fits[0].weight, 0, 1e-6);
  EXPECT_NEAR(result.fits[1].weight, 0.7, 1e-6);
  EXPECT_NEAR(result.fits[2].weight, 0.3, 1e-6);
}

/// Points scattered around the model's guess stand in for draws.
Fit scattered_fit(const Problem& problem, std::size_t count) {
  const auto model = problem.model();
  Fit fit{.model = model->describe(), .draws = Draws(model->columns(), 1, count)};
  const std::vector<double> positions = scatter(*model, count, 0.3);
  for (std::size_t k = 0; k < count; ++k) {
    const auto position = std::span(positions).subspan(k * model->dimension(), model->dimension());
    std::ranges::copy(report(*model, position), fit.draws.row(0, k).begin() + statistic_names.size());
  }
  return fit;
}

std::vector<double> all_values(const Predictor& predictor, Quantity quantity,
                               Executor& executor = serial_executor()) {
  std::vector<double> values(predictor.rows() * predictor.draws());
  predictor.fill(quantity, values, executor);
  return values;
}

const Shape mixed{.terms = "x0 * f + poly(x1, 2) + rare + offset(e)", .weighted = true};

TEST(Predictor, GivesTheLikelihoodThatWasSampled) {
  constexpr std::size_t count = 37;
  for (const char* family :
       {"gaussian", "student_t", "bernoulli", "probit", "binomial", "poisson", "negbinomial", "gamma"}) {
    const Problem problem = generate(family, mixed);
    const Fit fit = scattered_fit(problem, count);
    const std::vector<double> values =
        all_values(Predictor(fit, problem.table, {.observed = true}), Quantity::log_likelihood);
    const NaiveDensity naive(problem);
    std::vector<long double> constants(count);
    for (std::size_t k = 0; k < values.size(); ++k) constants[k % count] += values[k];
    for (std::size_t k = 0; k < count; ++k) {
      const long double expected = naive.log_likelihood(fit.draws.row(0, k).subspan(statistic_names.size()));
      constants[k] -= expected;
      EXPECT_NEAR(constants[k], constants[0], 1e-11 * (std::abs(expected) + std::abs(constants[0])))
          << family;
    }
  }
}

TEST(Predictor, GivesTheSameValuesOnAnyThreadsAndInAnyPieces) {
  const Problem problem = generate("negbinomial", mixed);
  const Predictor predictor(scattered_fit(problem, 2001), problem.table);
  const std::vector<double> values = all_values(predictor, Quantity::response);
  EXPECT_EQ(values, all_values(predictor, Quantity::response, *make_thread_pool(3)));
  predictor.visit(Quantity::response, 123, 1,
                  [&](std::size_t row, std::size_t, std::span<const double> draws) {
                    EXPECT_TRUE(std::ranges::equal(draws, std::span(values).subspan(row * 2001, 2001)));
                  });
  EXPECT_THAT([&] { all_values(predictor, Quantity::log_likelihood); }, throws("response was not read"));
}

TEST(FittedData, IsKnownThroughRoundingButNotThroughAnEdit) {
  const Problem problem = generate("gaussian", {.rows = 20'000, .terms = "x0 + f"});
  const Fit fit = scattered_fit(problem, 1);
  EXPECT_THAT([&] { read_fitted_data(fit); }, throws("did not come from a file"));
  Table table = problem.table;
  std::vector<double>& x = table.columns[1].values;
  for (double& value : x) value = std::nextafter(value, INFINITY);
  table.columns[2].values[0] += 1;
  EXPECT_NO_THROW(require_fitted_data(fit, table));
  std::swap(x[5], x[5 + 256]);
  EXPECT_THAT([&] { require_fitted_data(fit, table); }, throws("column 'x0' has other values"));
  std::swap(x[5], x[5 + 256]);
  x.back() += 1e-6;
  EXPECT_THAT([&] { require_fitted_data(fit, table); }, throws("column 'x0' has other values"));
}

}  // namespace
}  // namespace halfturn::testing
