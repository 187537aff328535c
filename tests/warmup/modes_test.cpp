// Black-box densities with several modes, and with one that descents stall short of.
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "halfturn/density.hpp"
#include "halfturn/sample.hpp"
#include "halfturn/summary.hpp"
#include "support/checks.hpp"

namespace halfturn::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Field;
using ::testing::IsEmpty;
using In = std::span<const double>;
using Out = std::span<double>;

auto has_code(const std::string& code) { return Contains(Field(&Message::code, code)); }

/// Normal modes at x[0] = -1 and 1, of which the second has exp(log_mass_ratio) times the mass of the first,
/// and is `narrowing` times narrower in each other coordinate.
Density make_two_modes(std::size_t dimension, double log_mass_ratio, double narrowing) {
  return {dimension, [=](In x, Out gradient) {
            constexpr double precision = 50;
            const double log_odds = 2 * precision * x[0] + log_mass_ratio;
            const double step = 1 / (1 + std::exp(-20 * x[0]));
            const double log_scale = -std::log(narrowing) * step;
            double log_density = -precision * std::pow(x[0] + 1, 2) / 2 + std::max(log_odds, 0.0) +
                                 std::log1p(std::exp(-std::abs(log_odds)));
            gradient[0] = -precision * (x[0] + 1) + 2 * precision / (1 + std::exp(-log_odds));
            for (std::size_t i = 1; i < x.size(); ++i) {
              gradient[i] = -x[i] * std::exp(-2 * log_scale);
              log_density += gradient[i] * x[i] / 2 - log_scale;
              gradient[0] += (gradient[i] * x[i] + 1) * std::log(narrowing) * 20 * step * (1 - step);
            }
            return log_density;
          }};
}

std::vector<bool> find_chains_on_right(const Fit& fit) {
  std::vector<bool> sides;
  sides.reserve(fit.draws.chains());
  for (std::size_t chain = 0; chain < fit.draws.chains(); ++chain)
    sides.push_back(fit.draws.row(chain, 0)[statistic_names.size()] > 0);
  return sides;
}

/// y ~ normal(x[0], exp(x[1])) for `count` values with this mean and sd, under x[0] ~ normal(0, prior_sd).
Density make_normal_model(double count, double mean, double sd, double prior_sd) {
  return {2, [=](In x, Out gradient) {
            const double precision = std::exp(-2 * x[1]);
            const double squares = count * (sd * sd + std::pow(x[0] - mean, 2));
            gradient[0] = -count * (x[0] - mean) * precision - x[0] / prior_sd / prior_sd;
            gradient[1] = squares * precision - count;
            return -squares * precision / 2 - count * x[1] - std::pow(x[0] / prior_sd, 2) / 2;
          }};
}

TEST(Modes, OfEqualMassAndUnequalHeightAreReportedAtAnyDimension) {
  for (const auto& [dimension, narrowing] : {std::pair{21, 20.0}, {200, 1.5}, {1100, 1.1}}) {
    for (std::uint64_t seed = 1; seed <= 3; ++seed) {
      const Fit fit =
          sample(make_two_modes(dimension, 0, narrowing), {.draws = 1, .warmup = 10, .seed = seed});
      EXPECT_THAT(fit.run.warnings, has_code("multiple_modes")) << dimension;
      EXPECT_THAT(find_chains_on_right(fit), AllOf(Contains(true), Contains(false))) << dimension;
    }
  }
}

TEST(Modes, TheLargerMassWinsOverTheHigherDensity) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const Fit fit = sample(make_two_modes(21, -15, 20), {.draws = 200, .seed = seed});
    EXPECT_THAT(find_chains_on_right(fit), ::testing::Each(false));
    EXPECT_THAT(fit.run.warnings, has_code("minor_modes"));
  }
}

TEST(Modes, AChainWithInitialValuesKeepsItsMode) {
  const Density model = make_two_modes(2, -40, 1);
  const std::string left = R"({"x": [-1, 0]})";
  const std::string right = R"({"x": [1.5, 9]})";
  const Fit mixed = sample(model, {.chains = 2, .draws = 1, .warmup = 0, .seed = 1, .init = {left, right}});
  EXPECT_THAT(find_chains_on_right(mixed), ::testing::ElementsAre(false, true));
  const Fit minor = sample(model, {.draws = 1, .warmup = 0, .seed = 1, .init = {right}});
  EXPECT_THAT(find_chains_on_right(minor), ::testing::Each(true));
  EXPECT_THAT(minor.run.warnings, has_code("minor_modes"));
}

TEST(Modes, ADominantModeFarFromTheStartsIsFound) {
  // Near the prior's centre the sd is inflated to the size of the mean, and the mass is smaller by exp(-300)
  // or more.
  for (const double mean : {40.0, 3e3, -2e5}) {
    const Density model = make_normal_model(200, mean, std::abs(mean) * 1e-3, std::abs(mean) / 40);
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
      const Fit fit = sample(model, {.draws = 200, .seed = seed});
      EXPECT_NEAR(summarize(fit).columns[0].mean / mean, 1, 1e-4) << mean;
      EXPECT_THAT(fit.run.warnings, has_code("minor_modes")) << mean;
    }
  }
}

TEST(Modes, AStalledDescentIsNoMode) {
  for (const double mean : {3e3, 3e5, 1e8}) {
    const Density model = make_normal_model(12, mean, mean / 12, 5 * mean);
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
      const Fit fit = sample(model, {.seed = seed});
      const ColumnSummary location = summarize(fit).columns[0];
      EXPECT_THAT(fit.run.warnings, IsEmpty()) << mean;
      EXPECT_THAT(fit.run.notes, IsEmpty()) << mean;
      EXPECT_NEAR(location.mean, mean, z_limit * location.mcse_mean) << mean;
    }
  }
}

TEST(Modes, ChainsStartInsideTheSupportOfAModeOnItsEdge) {
  const Density model(6, [](In x, Out gradient) {
    double log_density = 0;
    for (std::size_t i = 0; i < x.size(); ++i) log_density += (gradient[i] = -x[i]) * x[i] / 2;
    return x[0] < 0 ? NAN : log_density;
  });
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const Fit fit = sample(model, {.draws = 1, .warmup = 0, .seed = seed});
    for (std::size_t chain = 0; chain < fit.draws.chains(); ++chain)
      EXPECT_GE(fit.draws.row(chain, 0)[statistic_names.size()], 0) << seed;
  }
}

TEST(Modes, AModelThatThrowsAtRemoteStartsStillRuns) {
  const Density model(2, [](In x, Out gradient) {
    if (std::abs(x[0]) > 2.9) throw std::overflow_error("x[0] is out of range");
    gradient[0] = -25 * x[0];
    gradient[1] = -x[1];
    return -(25 * x[0] * x[0] + x[1] * x[1]) / 2;
  });
  EXPECT_THAT(summarize(sample(model, {.seed = 1})).warnings, IsEmpty());
}

}  // namespace
}  // namespace halfturn::testing
