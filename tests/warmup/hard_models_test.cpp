// Models that have broken other samplers' warm-ups, as a user would meet them.
#include <gmock/gmock.h>

#include <numbers>

#include "halfturn/density.hpp"
#include "halfturn/error.hpp"
#include "halfturn/sample.hpp"
#include "halfturn/summary.hpp"
#include "support/checks.hpp"

namespace halfturn::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;
using In = std::span<const double>;
using Out = std::span<double>;

double standard_normal(In x, Out gradient) {
  double log_density = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    gradient[i] = -x[i];
    log_density -= x[i] * x[i] / 2;
  }
  return log_density;
}

void expect_moments(const ColumnSummary& parameter, double mean, double sd) {
  EXPECT_LT(std::abs(parameter.mean - mean) / parameter.mcse_mean, z_limit);
  EXPECT_LT(std::abs(parameter.sd - sd) / parameter.mcse_sd, z_limit);
  EXPECT_GT(std::min(parameter.ess_bulk, parameter.ess_tail), 400);
}

TEST(HardModels, ANaNGradientNamesItsCoordinate) {
  const Density model(3, [](In x, Out gradient) {
    const double log_density = standard_normal(x, gradient);
    gradient[1] = NAN;
    return log_density;
  });
  EXPECT_THAT([&] { sample(model, {.seed = 1}); },
              ThrowsMessage<SamplingError>(HasSubstr("coordinate 2 (x.2)")));
}

TEST(HardModels, ADensityUndefinedEverywhereIsQuoted) {
  const Density model(2, [](In, Out) -> double { throw std::domain_error("scale is negative"); });
  EXPECT_THAT([&] { sample(model, {.seed = 1}); },
              ThrowsMessage<SamplingError>(HasSubstr("scale is negative")));
  EXPECT_THAT([&] { sample(model, {.init = {R"({"x": [1, 2]})"}}); },
              ThrowsMessage<InputError>(HasSubstr("initial values")));
}

TEST(HardModels, AnyOtherExceptionStopsTheRun) {
  std::atomic<int> calls = 0;
  const Density model(2, [&](In x, Out gradient) {
    if (++calls > 2000) throw std::out_of_range("a bug");
    return standard_normal(x, gradient);
  });
  EXPECT_THROW(sample(model, {.seed = 1}), std::out_of_range);
}

TEST(HardModels, PointsWithNaNAreRejectedAndCounted) {
  const Density model(1, [](In x, Out gradient) { return x[0] > 1 ? NAN : standard_normal(x, gradient); });
  const Fit fit = sample(model, {.seed = 1});
  EXPECT_GT(fit.run.counts.at("rejected_points"), 0);
  const double hazard =
      std::exp(-0.5) / std::sqrt(2 * std::numbers::pi) / (std::erfc(-1 / std::numbers::sqrt2) / 2);
  expect_moments(summarize(fit).columns[0], -hazard, std::sqrt(1 - hazard - hazard * hazard));
}

TEST(HardModels, AModeOnAWallKeepsItsSteps) {
  const Density model(1, [](In x, Out gradient) { return x[0] < 0 ? NAN : standard_normal(x, gradient); });
  for (const Method method : {Method::automatic, Method::hmc}) {
    const Fit fit = sample(model, {.method = method, .seed = 1});
    EXPECT_LT(fit.run.gradients.sampling / 4000, 500);
    const double mean = std::sqrt(2 / std::numbers::pi);
    expect_moments(summarize(fit).columns[0], mean, std::sqrt(1 - mean * mean));
  }
}

TEST(HardModels, AnImproperDensityStops) {
  const Density logistic(1, [](In x, Out gradient) {
    gradient[0] = 1 / (1 + std::exp(x[0]));
    return std::min(x[0], 0.0) - std::log1p(std::exp(-std::abs(x[0])));
  });
  const Density flat_direction(3, [](In x, Out gradient) { return standard_normal(x.first(2), gradient); });
  const Density slope(1, [](In x, Out gradient) { return (gradient[0] = 1) * x[0]; });
  for (const Density* model : {&logistic, &flat_direction, &slope}) {
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
      EXPECT_THAT([&] { sample(*model, {.seed = seed}); },
                  ThrowsMessage<SamplingError>(HasSubstr("improper")));
    }
  }
}

TEST(HardModels, AStartFarBelowTheModeLeavesNoTrace) {
  // The log of a Gamma(1000) variable; at the start the log density is about -16,000 from its peak.
  const Density model(4, [](In x, Out gradient) {
    double log_density = 0;
    for (std::size_t i = 0; i < 4; ++i) {
      gradient[i] = 1000 - std::exp(x[i]);
      log_density += 1000 * x[i] - std::exp(x[i]);
    }
    return log_density;
  });
  const Summary summary = summarize(sample(model, {.seed = 1, .init = {R"({"x": [9.5, 0, 7, 7]})"}}));
  EXPECT_THAT(summary.warnings, IsEmpty());
  for (const auto& parameter : summary.columns)
    expect_moments(parameter, std::log(1000) - 1 / 2000.0, std::sqrt(1.0005e-3));
}

TEST(HardModels, ScalesFarApartAreFound) {
  const Density model(9, [](In x, Out gradient) {
    double log_density = 0;
    for (int i = 0; i < 9; ++i) {
      const double scale = std::pow(30.0, i - 4);
      const double z = x[i] / scale - 3;
      gradient[i] = -z / scale;
      log_density -= z * z / 2;
    }
    return log_density;
  });
  const Summary summary = summarize(sample(model, {.seed = 1}));
  for (int i = 0; i < 9; ++i)
    expect_moments(summary.columns[i], 3 * std::pow(30.0, i - 4), std::pow(30.0, i - 4));
}

TEST(HardModels, AFunnelHasTheRightMeanAndALowBfmiWarning) {
  const Density funnel(10, [](In x, Out gradient) {
    double log_density = -x[0] * x[0] / 18 - 4.5 * x[0];
    gradient[0] = -x[0] / 9 - 4.5;
    for (std::size_t i = 1; i < 10; ++i) {
      gradient[i] = -x[i] * std::exp(-x[0]);
      gradient[0] -= gradient[i] * x[i] / 2;
      log_density += gradient[i] * x[i] / 2;
    }
    return log_density;
  });
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const Summary summary = summarize(sample(funnel, {.seed = seed}));
    EXPECT_LT(std::abs(summary.columns[0].mean) / summary.columns[0].mcse_mean, z_limit);
    // The energy's variance is 10 + (4.5 * 3)^2, so E-BFMI is 0.05.
    EXPECT_THAT(summary.warnings, ::testing::Contains(::testing::Field(&Message::code, "low_bfmi")));
    EXPECT_THAT(summary.bfmi, ::testing::Each(::testing::Lt(0.15)));
  }
}

TEST(HardModels, TwoDistantModesComeWithAWarning) {
  const Density mixture(2, [](In x, Out gradient) {
    const double log_density = standard_normal(x, gradient) + std::log(std::cosh(8 * x[0]));
    gradient[0] += 8 * std::tanh(8 * x[0]);
    return log_density;
  });
  // In about half of these runs both chains start on one side.
  for (std::uint64_t seed = 1; seed <= 10; ++seed)
    EXPECT_THAT(summarize(sample(mixture, {.chains = 2, .seed = seed})).warnings,
                ::testing::Contains(HasSubstr("separate modes")));
}

TEST(HardModels, TheNeckOfAHierarchyIsNoPlaceToStart) {
  // Centred effects, each seen with error 0.5. The density is highest where their scale, exp(x[0]), is 0.
  constexpr std::size_t groups = 200;
  const Density model(1 + groups, [](In x, Out gradient) {
    const double precision = std::exp(-2 * x[0]);
    double log_density = -x[0] * groups;
    gradient[0] = -1.0 * groups;
    for (std::size_t i = 1; i <= groups; ++i) {
      const double error = (i % 2 == 0 ? 1 : -1) - x[i];
      gradient[i] = 4 * error - precision * x[i];
      gradient[0] += precision * x[i] * x[i];
      log_density -= 2 * error * error + precision * x[i] * x[i] / 2;
    }
    gradient[0] += 1;
    return log_density + x[0];
  });
  for (std::uint64_t seed = 1; seed <= 2; ++seed) {
    const ColumnSummary log_scale = summarize(sample(model, {.draws = 500, .seed = seed})).columns[0];
    EXPECT_GT(log_scale.ess_bulk, 400);
    // The data's variance of 1 leaves 3/4 to the effects.
    EXPECT_NEAR(log_scale.mean, std::log(0.75) / 2, log_scale.sd / 2);
  }
}

TEST(HardModels, ManyParametersNeedNoMatrix) {
  // Independent normals, but for one direction that is 30 times narrower.
  constexpr std::size_t size = 1000;
  const Density model(size, [](In x, Out gradient) {
    double mean = 0;
    for (const double value : x) mean += value / size;
    const double log_density = standard_normal(x, gradient) - 899 * size * mean * mean / 2;
    for (double& slope : gradient) slope -= 899 * mean;
    return log_density;
  });
  const Fit fit = sample(model, {.draws = 500, .seed = 1});
  EXPECT_EQ(fit.run.reference, "low-rank");
  EXPECT_LT(fit.run.gradients.sampling / 2000, 16);
  expect_moments(summarize(fit).columns[0], 0, 1);
}

/// No diagonal or low-rank reference fits a long autoregression.
TEST(HardModels, ALongAutoregressionTakesFewGradients) {
  constexpr double persistence = 0.75;
  const Density model(400, [](In x, Out gradient) {
    double log_density = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double precision = i == 0 ? 1 : 1 / (1 - persistence * persistence);
      const double step = x[i] - (i == 0 ? 0 : persistence * x[i - 1]);
      log_density -= precision * step * step / 2;
      gradient[i] = -precision * step;
      if (i > 0) gradient[i - 1] += persistence * precision * step;
    }
    return log_density;
  });
  const Fit fit = sample(model, {.seed = 1});
  EXPECT_EQ(fit.run.settings.at("stages"), 3);
  EXPECT_LT(fit.run.gradients.warmup + fit.run.gradients.sampling, 200'000);
  const Summary summary = summarize(fit);
  for (std::size_t i = 0; i < model.dimension(); i += 40) expect_moments(summary.columns[i], 0, 1);
}

TEST(Warmup, TakesExactlyTheTransitionsAskedFor) {
  const Density model(3, standard_normal);
  for (const Method method : {Method::automatic, Method::pbps, Method::nuts, Method::mala}) {
    for (const std::size_t length : {0, 5, 40, 300}) {
      const Fit fit = sample(model, {.method = method, .draws = 10, .warmup = length, .seed = 1});
      EXPECT_EQ(fit.run.warmup_transitions, length);
    }
  }
}

TEST(Warmup, WorksWithOneChainAndWithMany) {
  const Density model(3, standard_normal);
  expect_moments(summarize(sample(model, {.chains = 1, .draws = 2000, .seed = 1})).columns[0], 0, 1);
  expect_moments(summarize(sample(model, {.chains = 600, .draws = 50, .seed = 1})).columns[0], 0, 1);
}

}  // namespace
}  // namespace halfturn::testing
