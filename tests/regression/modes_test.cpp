// Regressions with several modes, and priors that conflict with the data.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "base/variates.hpp"
#include "halfturn/sample.hpp"
#include "halfturn/summary.hpp"
#include "support/checks.hpp"
#include "support/refusal.hpp"
#include "support/regressions.hpp"

namespace halfturn::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

auto is_warning(const std::string& code, const std::string& text) {
  return AllOf(Field(&Message::code, code), HasSubstr(text));
}

struct Row {
  std::size_t index = 0;
  double x = 0;
  double z = 0;
};

/// Standard normal x and z, which `draw_response` may change, and a grouping g of 8 levels.
Table make_table(std::size_t row_count, const std::function<double(Row&, Random&)>& draw_response,
                 std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<double> x, z, g, y;
  for (std::size_t index = 0; index < row_count; ++index) {
    Row row{index, random.normal(), random.normal()};
    y.push_back(draw_response(row, random));
    x.push_back(row.x);
    z.push_back(row.z);
    g.push_back(index % 8);
  }
  return {{TableColumn::numeric("y", y), TableColumn::numeric("x", x), TableColumn::numeric("z", z),
           TableColumn::numeric("g", g)}};
}

Summary fit(const Table& table, const RegressionOptions& options,
            const Options& run = {.draws = 500, .seed = 1}) {
  return summarize(sample(*make_regression(table, options, serial_executor()), run, serial_executor()));
}

std::vector<Message> get_warnings(const Table& table, const RegressionOptions& options) {
  return make_regression(table, options, serial_executor())->describe().warnings;
}

struct Quadrature {
  double mean = 0;
  double upper_mass = 0;  ///< Of slopes above half of the estimate.
};

/// The slope of y ~ 0 + x under this prior and sigma ~ exponential(0.05), by a sum over a grid.
Quadrature integrate_slope(const Table& table, double estimate,
                           const std::function<double(double)>& log_prior) {
  const std::vector<double>& y = table.columns[0].values;
  const std::vector<double>& x = table.columns[1].values;
  long double total = 0;
  long double moment = 0;
  long double upper = 0;
  for (int i = -1500; i < 4500; ++i) {
    const double slope = estimate * i / 3000;
    double squares = 0;
    for (std::size_t row = 0; row < y.size(); ++row) squares += std::pow(y[row] - slope * x[row], 2);
    for (int j = -80; j < 120; ++j) {
      const double sigma = std::exp(j / 25.0);
      const long double mass = std::exp(static_cast<long double>(
          log_prior(slope) - 0.05 * sigma - (y.size() - 1.0) * j / 25 - squares / (2 * sigma * sigma)));
      total += mass;
      moment += mass * slope;
      upper += slope > estimate / 2 ? mass : 0;
    }
  }
  return {static_cast<double>(moment / total), static_cast<double>(upper / total)};
}

TEST(RegressionModes, AGaussianFitSamplesTheDominantModeOrWarnsOfBoth) {
  const Table table =
      make_table(24, [](Row& row, Random& random) { return 20 * row.x + 0.3 * random.normal(); });
  std::array<int, 3> outcome_counts{};
  for (const double scale : {0.8, 1.2, 1.3, 1.35, 1.4, 1.42, 1.44, 1.46, 1.48, 1.5, 1.6, 2.0}) {
    const Quadrature expected =
        integrate_slope(table, 20, [&](double slope) { return -std::pow(slope / scale, 2) / 2; });
    const Summary summary =
        fit(table, {.formula = "y ~ 0 + x",
                    .priors = {"x=normal(0," + std::to_string(scale) + ")", "sigma=exponential(0.05)"}});
    const double minor_mass = std::min(expected.upper_mass, 1 - expected.upper_mass);
    EXPECT_THAT(summary.warnings, Contains(is_warning("prior_conflict", "x ~ normal(0, "))) << scale;
    if (minor_mass > 0.01) {
      ++outcome_counts[1];
      EXPECT_THAT(summary.warnings, Contains(is_warning("multiple_modes", "where x is near"))) << scale;
    } else if (minor_mass < 1e-4) {
      ++outcome_counts[expected.upper_mass > 0.5 ? 2 : 0];
      EXPECT_EQ(summary.warnings.size(), 1) << scale;
      EXPECT_NEAR(summary.columns[0].mean, expected.mean, z_limit * summary.columns[0].mcse_mean) << scale;
    }
  }
  EXPECT_THAT(outcome_counts, ::testing::Each(::testing::Gt(0)));
}

TEST(RegressionModes, EveryFamilyWithAScaleFindsTheModeNearTheDataOrThePrior) {
  const auto draw = [](const std::string& family) {
    return [family](Row& row, Random& random) {
      const double linear = 17 + row.x + 0.002 * random.normal();
      return family == "gamma"         ? std::exp(linear)
             : family == "negbinomial" ? draw_poisson(random, std::exp(linear))
                                       : linear;
    };
  };
  // The close fit gains about 30 log(1 / 0.003) = 170 in log likelihood, and costs 50 or 800 under the two
  // priors.
  for (const std::string family : {"gaussian", "student_t", "gamma", "negbinomial"}) {
    for (const std::string terms : {"", " + (1 | g)"}) {
      SCOPED_TRACE(family + terms);
      const Table table = make_table(30, draw(family));
      const Summary near_data =
          fit(table, {.formula = "y ~ x" + terms, .family = family, .priors = {"x=normal(0,0.1)"}});
      EXPECT_NEAR(near_data.columns[1].mean, 1, 0.01);
      EXPECT_THAT(near_data.warnings, ElementsAre(is_warning("prior_conflict", "x ~ normal(0, 0.1)")));
      const Summary near_prior =
          fit(table, {.formula = "y ~ x" + terms, .family = family, .priors = {"x=normal(0,0.025)"}});
      EXPECT_NEAR(near_prior.columns[1].mean, 0, 0.05);
      EXPECT_THAT(near_prior.warnings, Contains(is_warning("prior_conflict", "x ~ normal(0, 0.025)")));
    }
  }
}

TEST(RegressionModes, OutliersOfHighLeverageDoNotCaptureARobustFit) {
  for (const std::string terms : {"", " + (1 | g)"}) {
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
      const Table table = make_table(
          200,
          [&](Row& row, Random& random) {
            const double response = row.x - row.z + 0.1 * random.normal();
            if (row.index % 25 >= seed) return response;
            row.x += 60;
            return random.normal();
          },
          seed);
      const Summary summary = fit(table, {"y ~ x + z" + terms, "student_t"});
      EXPECT_NEAR(summary.columns[1].mean, 1, 0.04) << terms << seed;
      EXPECT_THAT(summary.warnings, ::testing::Not(Contains(Field(&Message::code, "multiple_modes"))))
          << terms << seed << summary.warnings.back();
    }
  }
}

TEST(RegressionModes, TwoLinesOfEqualWeightAreReported) {
  Row previous;
  double response = 0;
  const Table table = make_table(60, [&](Row& row, Random& random) {
    // Each row has its mirror image, so the two slopes have equal mass.
    if (row.index % 2 == 1) row.x = -previous.x;
    if (row.index % 2 == 0) response = row.x + 0.002 * random.normal();
    previous = row;
    return response;
  });
  EXPECT_THAT(get_warnings(table, {"y ~ x", "student_t"}),
              Contains(is_warning("multiple_modes", "where x is near")));
}

TEST(RegressionModes, NarrowHeavyTailedPriorsAreWeighedCoefficientByCoefficient) {
  // The standard errors are 0.05. Leaving the prior's peak costs about 16, which x gains and z does not.
  for (const std::string family : {"gaussian", "poisson"}) {
    const Table table = make_table(400, [&](Row& row, Random& random) {
      const double linear = 0.6 * row.x + 0.17 * row.z;
      return family == "gaussian" ? linear + random.normal() : draw_poisson(random, std::exp(linear - 0.2));
    });
    const Summary summary =
        fit(table, {.formula = "y ~ x + z", .family = family, .priors = {"slopes=student_t(3,0,0.0001)"}});
    EXPECT_NEAR(summary.columns[1].median, 0.6, 0.15) << family;
    EXPECT_NEAR(summary.columns[2].median, 0, 0.001) << family;
  }
}

TEST(RegressionModes, InitialValuesInAMinorModeAreKeptAndReported) {
  const Table table =
      make_table(60, [](Row& row, Random& random) { return 30 * row.x + 0.01 * random.normal(); });
  const Summary summary = fit(table, {.formula = "y ~ x", .priors = {"x=normal(0,0.8)"}},
                              {.draws = 300, .seed = 1, .init = {R"({"x": 30, "sigma": 0.01})"}});
  EXPECT_NEAR(summary.columns[1].mean, 30, 0.01);
  EXPECT_THAT(summary.warnings, Contains(Field(&Message::code, "minor_modes")));
}

TEST(RegressionModes, ACollapsingScaleIsRefused) {
  const Table tied =
      make_table(200, [](Row& row, Random& random) { return row.index % 5 < 3 ? 2 : random.normal(); });
  const Table inflated = make_table(
      300, [](Row& row, Random& random) { return row.index % 5 < 2 ? 0 : 5 + 3 * random.normal(); });
  const Table exact = make_table(30, [](Row& row, Random&) { return std::exp(row.x); });
  for (const std::string terms : {"", " + (1 | g)"}) {
    EXPECT_THAT(refusal([&] { get_warnings(tied, {"y ~ x" + terms, "student_t"}); }), mentions("tied"));
    EXPECT_THAT(refusal([&] { get_warnings(inflated, {"y ~ x" + terms, "student_t"}); }), mentions("tied"));
    EXPECT_THAT(refusal([&] { get_warnings(exact, {"y ~ x" + terms, "gamma"}); }), mentions("exactly"));
  }
  const Table rounded =
      make_table(200, [](Row& row, Random& random) { return std::round(row.x + 2 * random.normal()); });
  EXPECT_THAT(fit(rounded, {"y ~ 1", "student_t"}).warnings, IsEmpty());
}

TEST(PriorConflict, NamesThePriorInEveryFamily) {
  for (const std::string family : {"bernoulli", "poisson", "ordinal", "categorical"}) {
    const Table table = make_table(400, [&](Row& row, Random& random) {
      const double latent = 1.5 * row.x + random.normal();
      if (family == "poisson") return draw_poisson(random, std::exp(row.x));
      return (latent > 0 ? 1.0 : 0.0) + (family != "bernoulli" && latent > 1 ? 1 : 0);
    });
    for (const std::string terms : {"", " + (1 | g)"}) {
      SCOPED_TRACE(family + terms);
      EXPECT_THAT(get_warnings(table, {"y ~ x + z" + terms, family}), IsEmpty());
      EXPECT_THAT(
          get_warnings(table,
                       {.formula = "y ~ x + z" + terms, .family = family, .priors = {"slopes=normal(0,3)"}}),
          IsEmpty());
      EXPECT_THAT(get_warnings(table, {.formula = "y ~ x + z" + terms,
                                       .family = family,
                                       .priors = {"slopes=normal(0,0.001)"}}),
                  ElementsAre(AllOf(is_warning("prior_conflict", "x ~ normal(0, 0.001)"),
                                    ::testing::Not(HasSubstr("z ~")))));
    }
  }
}

TEST(PriorConflict, CoversScalesAndDefaultPriors) {
  const Table precise =
      make_table(40, [](Row& row, Random& random) { return std::exp(row.x + 0.05 * random.normal()); });
  EXPECT_THAT(get_warnings(precise, {"y ~ x", "gamma"}), IsEmpty());
  EXPECT_THAT(
      get_warnings(precise, {.formula = "y ~ x", .family = "gamma", .priors = {"shape=exponential(1)"}}),
      ElementsAre(is_warning("prior_conflict", "shape ~ exponential(1)")));
  const Table cancelling = make_table(100, [](Row& row, Random& random) {
    const double difference = random.normal();
    row.z = row.x + 0.01 * difference;
    return difference + 0.5 * random.normal();
  });
  EXPECT_THAT(get_warnings(cancelling, {"y ~ x + z"}),
              ElementsAre(is_warning("prior_conflict", "x ~ normal(0, ")));
}

TEST(PriorConflict, APriorOnInterceptsFarFromTheDataIsReported) {
  const Table table = make_table(80, [](Row& row, Random& random) { return row.x + random.normal(); });
  EXPECT_THAT(get_warnings(table, {.formula = "y ~ x + (x | g)", .priors = {"sd=exponential(1)"}}),
              IsEmpty());
  EXPECT_THAT(get_warnings(table, {.formula = "y ~ x + (I(x + 2000) | g)", .priors = {"sd=exponential(1)"}}),
              ElementsAre(is_warning("prior_conflict", "sd(g:I(x + 2000))")));
}

TEST(DefaultPriors, LeaveProductsAndPowersOfAYearAsFreeAsCentredOnes) {
  for (const std::string family : {"gaussian", "poisson"}) {
    const Table table = make_table(200, [&](Row& row, Random& random) {
      const double linear = 1 + 0.2 * row.x * (row.z > 0 ? 1 : 0) + 0.1 * row.x * row.x;
      return family == "gaussian" ? linear + 0.5 * random.normal() : draw_poisson(random, std::exp(linear));
    });
    for (const auto& [centred, distant, index] :
         {std::tuple{"y ~ x * I(z > 0)", "y ~ I(x + 500) * I(z > 0)", 3},
          {"y ~ x + I(x^2)", "y ~ I(x + 500) + I((x + 500)^2)", 2}}) {
      SCOPED_TRACE(family + distant);
      const ColumnSummary expected = fit(table, {centred, family}).columns[index];
      const Summary actual = fit(table, {distant, family});
      EXPECT_THAT(actual.warnings, IsEmpty());
      EXPECT_NEAR(actual.columns[index].mean, expected.mean, 0.15 * expected.sd);
      EXPECT_NEAR(actual.columns[index].sd, expected.sd, 0.1 * expected.sd);
    }
  }
}

TEST(RegressionModes, ATightClusterOfOutliersAmongManyPredictorsDoesNotCaptureARobustFit) {
  for (const std::size_t outlier_count : {0, 100, 120}) {
    Random random(outlier_count);
    std::vector<std::vector<double>> columns(21, std::vector<double>(400));
    for (std::size_t row = 0; row < 400; ++row) {
      const bool is_outlier = row < outlier_count;
      for (std::size_t j = 1; j < columns.size(); ++j)
        columns[0][row] += columns[j][row] = (is_outlier ? 0.1 : 1) * random.normal();
      columns[0][row] += 0.1 * random.normal() - (is_outlier ? 20 : 0);
      columns[1][row] += is_outlier ? 10 : 0;
    }
    Table table;
    for (std::size_t j = 0; j < columns.size(); ++j)
      table.columns.push_back(TableColumn::numeric("v" + std::to_string(j), columns[j]));
    EXPECT_NEAR(fit(table, {"v0 ~ .", "student_t"}, {.draws = 100, .seed = 1}).columns[1].mean, 1, 0.04)
        << outlier_count;
  }
}

TEST(RegressionModes, InterpolatingAsManyRowsAsCoefficientsIsNoCollapse) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const Problem problem = generate("student_t", {.rows = 60, .continuous = 20, .terms = "."}, seed);
    EXPECT_EQ(refusal([&] { problem.model(); }), "(accepted)");
  }
}

}  // namespace
}  // namespace halfturn::testing
