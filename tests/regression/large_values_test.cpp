// Counts and precisions so large that the textbook log-likelihood is lost in rounding.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "base/variates.hpp"
#include "halfturn/sample.hpp"
#include "halfturn/summary.hpp"
#include "model/regression/special.hpp"
#include "support/checks.hpp"
#include "support/regressions.hpp"

namespace halfturn::testing {
namespace {

Problem make_problem(const std::string& family, double mean, double variation) {
  Random random(1);
  std::vector<double> response(150);
  for (double& y : response) {
    y = mean * std::exp(variation * random.normal());
    if (family != "gamma") y = draw_poisson(random, y);
  }
  return {{{TableColumn::numeric("y", response)}}, {"y ~ 1", family}};
}

TEST(LargeValues, HugeCountsAndShapesGiveTheRightPosterior) {
  for (const auto& [family, mean, variation] : {std::tuple{"negbinomial", 1e13, 0.05},
                                                {"negbinomial", 1e9, 1e-3},
                                                {"poisson", 1e13, 0.0},
                                                {"gamma", 1e3, 1e-6}}) {
    SCOPED_TRACE(family);
    const Problem problem = make_problem(family, mean, variation);
    const auto [average, sd] = mean_and_sd(problem.table.columns[0].values);
    const Fit fit = sample(*problem.model(), {.seed = 1}, serial_executor());
    const Summary summary = summarize(fit);
    const double expected_sd = (variation > 0 ? sd : std::sqrt(average)) / average / std::sqrt(150);
    EXPECT_THAT(summary.warnings, ::testing::IsEmpty());
    EXPECT_NEAR(summary.columns[0].mean, std::log(average), 0.15 * expected_sd);
    EXPECT_NEAR(summary.columns[0].sd, expected_sd, 0.07 * expected_sd);
    EXPECT_LT(fit.run.gradients.sampling, 20 * 4000);
  }
}

TEST(LargeValues, TheNegativeBinomialTendsToThePoisson) {
  for (const double mean : {3.0, 500.0}) {
    const auto model = make_problem("negbinomial", mean, 0).model();
    const auto limit = make_problem("poisson", mean, 0).model();
    const double intercept = std::log(mean) + 0.1;
    const double base = evaluate(*model, std::vector{std::log(mean), 28.0}).values[0] + 28.0 / 2;
    const Results expected = evaluate(*limit, std::vector{intercept, std::log(mean)});
    for (const double log_phi : {28.0, 35.0, 45.0}) {
      // The prior's log density falls by log phi / 2.
      const Results actual = evaluate(*model, std::vector{intercept, log_phi});
      EXPECT_NEAR(actual.values[0] + log_phi / 2 - base, expected.values[0] - expected.values[1], 1e-5);
      EXPECT_NEAR(actual.gradients[0], expected.gradients[0], 1e-5);
      EXPECT_NEAR(actual.gradients[1], -0.5, 1e-5);
    }
  }
}

TEST(LargeValues, ThePreciseSumsContinueThePlainOnes) {
  const Problem problem = make_problem("negbinomial", 500, 0.3);
  const auto model = problem.model();
  const NaiveDensity naive(problem);
  const auto get_gap = [&](double log_phi) {
    const std::vector position{6.0, log_phi};
    return evaluate(*model, position).values[0] - naive(report(*model, position)) - log_phi;
  };
  // The change is at a phi of 7e6.
  for (const double log_phi : {15.0, 16.0, 19.0}) EXPECT_NEAR(get_gap(log_phi), get_gap(2), 1e-5) << log_phi;
}

TEST(LargeValues, TheMultisetCoefficientIsAccurateAtAnySize) {
  const auto compute = [](double count, double phi) {
    return sum(regression::get_log_multiset_coefficient(count, phi)) / simd::Strip<double>::size;
  };
  for (const double phi : {1e-3, 0.7, 20.0, 40.0, 1e5, 1e16}) {
    long double expected = 0;
    for (int count = 1; count <= 100; ++count) {
      expected += std::log((static_cast<long double>(phi) + count - 1) / count);
      EXPECT_NEAR(compute(count, phi), expected, 1e-10) << count << ", " << phi;
    }
  }
  EXPECT_NEAR(compute(1e14, 3), std::log((1e14 + 2) * (1e14 + 1) / 2), 1e-10);
}

}  // namespace
}  // namespace halfturn::testing
