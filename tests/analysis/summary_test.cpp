// The summary's figures on draws whose truth is known, and when it warns. tests/cli compares it with ArviZ.
#include "halfturn/summary.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <limits>

#include "halfturn/error.hpp"
#include "halfturn/random.hpp"

namespace halfturn {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr std::size_t first_column = statistic_names.size();

/// Every column is a stationary AR(1) series with unit variance.
Fit autoregressive(std::size_t columns, double coefficient = 0, std::size_t chains = 4,
                   std::size_t length = 1000) {
  std::vector<Column> names(columns);
  for (std::size_t k = 0; k < columns; ++k) names[k].name = "x." + std::to_string(k + 1);
  Fit fit{.draws = Draws(names, chains, length)};
  Random random(columns);
  for (std::size_t chain = 0; chain < chains; ++chain) {
    std::vector<double> row(fit.draws.row_stride());
    random.fill_normal(std::span(row).subspan(first_column));
    for (std::size_t draw = 0; draw < length; ++draw) {
      for (double& x : std::span(row).subspan(first_column)) {
        x = coefficient * x + std::sqrt(1 - coefficient * coefficient) * random.normal();
      }
      std::ranges::copy(row, fit.draws.row(chain, draw).begin());
    }
  }
  return fit;
}

/// Replaces each value at one place of the rows by change(value, chain, draw).
void alter(Fit& fit, std::size_t place,
           const std::function<double(double, std::size_t, std::size_t)>& change) {
  for (std::size_t chain = 0; chain < fit.draws.chains(); ++chain) {
    for (std::size_t draw = 0; draw < fit.draws.length(); ++draw) {
      double& value = fit.draws.row(chain, draw)[place];
      value = change(value, chain, draw);
    }
  }
}

std::size_t place_of(Statistic statistic) { return static_cast<std::size_t>(statistic); }

TEST(Summary, EssMatchesTheoryAndIsCapped) {
  const Summary summary = summarize(autoregressive(50, 0.5));
  double mean = 0;
  for (const ColumnSummary& column : summary.columns) mean += column.ess_bulk / 50;
  EXPECT_NEAR(mean, 4000.0 / 3, 80);  // One estimate is off by about 9%, so this is 4.5 standard errors.
  EXPECT_DOUBLE_EQ(summarize(autoregressive(1, -0.9)).columns[0].ess_bulk, 4000 * std::log10(4000));
}

TEST(Summary, DoesNotDependOnThreads) {
  const Fit fit = autoregressive(101, 0.3, 3, 777);
  EXPECT_EQ(to_json(fit, summarize(fit)), to_json(fit, summarize(fit, *make_thread_pool(5))));
}

TEST(Summary, DoesNotDependOnScale) {
  const ColumnSummary plain = summarize(autoregressive(1, 0.5)).columns[0];
  for (const double scale : {0x1p-1000, 0x1p+1020}) {
    Fit fit = autoregressive(1, 0.5);
    alter(fit, first_column, [&](double x, auto, auto) { return x * scale; });
    const ColumnSummary scaled = summarize(fit).columns[0];
    EXPECT_EQ(scaled.rhat, plain.rhat);
    EXPECT_EQ(scaled.ess_tail, plain.ess_tail);
    EXPECT_NEAR(scaled.mcse_sd / scale, plain.mcse_sd, 1e-12);
  }
}

TEST(Summary, AHealthyWideFitIsQuietButOneBadColumnIsNamed) {
  Fit fit = autoregressive(1000, 0.5);
  const Summary healthy = summarize(fit);
  ASSERT_GT(std::ranges::max(healthy.columns, {}, &ColumnSummary::rhat).rhat, 1.01);
  EXPECT_THAT(healthy.warnings, IsEmpty());

  alter(fit, first_column + 700, [](double x, std::size_t chain, auto) { return chain == 2 ? x + 0.6 : x; });
  const Summary summary = summarize(fit);
  EXPECT_THAT(summary.warnings, Contains(HasSubstr("R-hat is above 1.01 for x[701]")));
  const std::string text = to_text(fit, summary);
  EXPECT_THAT(text, AllOf(HasSubstr("\nx[701] "), HasSubstr("more rows"), Not(HasSubstr("\nx[500] "))));
  EXPECT_THAT(to_text(fit, summary, {.all = true}), HasSubstr("\nx[500] "));
}

TEST(Summary, ChainsThatDifferOnlyInSpreadAreCaught) {
  Fit fit = autoregressive(2);
  alter(fit, first_column, [](double x, std::size_t chain, auto) { return chain == 0 ? 2 * x : x; });
  EXPECT_THAT(summarize(fit).warnings, Contains(HasSubstr("R-hat is above 1.01 for x[1]")));
}

TEST(Summary, SlowChainsHaveTooFewEffectiveDraws) {
  EXPECT_THAT(summarize(autoregressive(1, 0.95)).warnings, Contains(HasSubstr("under 400 for x[1]")));
}

TEST(Summary, AConstantEntryOrARareIndicatorRaisesNoAlarm) {
  Fit fit = autoregressive(3);
  alter(fit, first_column, [](auto, auto, auto) { return 0.1; });
  alter(fit, first_column + 1,
        [](auto, std::size_t chain, std::size_t draw) { return chain + draw == 0 ? 1 : 0; });
  const Summary summary = summarize(fit);
  EXPECT_EQ(summary.columns[0].undefined, Undefined::constant);
  EXPECT_EQ(summary.columns[0].mean, 0.1);
  EXPECT_TRUE(std::isnan(summary.columns[0].rhat) && std::isnan(summary.columns[0].ess_bulk));
  EXPECT_THAT(summary.warnings, IsEmpty());
}

TEST(Summary, StuckChainsRaiseAnAlarm) {
  Fit fit = autoregressive(1);
  alter(fit, first_column, [](double x, std::size_t chain, auto) { return chain == 1 ? 0.3 : x; });
  EXPECT_THAT(summarize(fit).warnings, Contains(HasSubstr("stuck in chain 2,")));

  alter(fit, first_column, [](auto, std::size_t chain, auto) { return chain; });
  EXPECT_EQ(summarize(fit).columns[0].undefined, Undefined::constant_in_each_chain);
  EXPECT_THAT(summarize(fit).warnings, ElementsAre(HasSubstr("stuck at its own value of x[1]")));

  alter(fit, first_column, [](auto, auto, auto) { return 0; });
  EXPECT_THAT(summarize(fit).warnings, ElementsAre(HasSubstr("Every draw is the same")));
}

TEST(Summary, ChainsStuckAtOneStartAreCaughtBehindGeneratedQuantities) {
  Fit fit = autoregressive(2);
  alter(fit, first_column, [](auto, auto, auto) { return 0; });
  alter(fit, place_of(Statistic::log_density), [](auto, auto, auto) { return -16000; });
  EXPECT_THAT(summarize(fit).stuck_chains, ElementsAre(0, 1, 2, 3));
}

TEST(Summary, DrawsThatAreNotFiniteOrTooFewAreUndefined) {
  for (const double bad : {std::nan(""), -std::nan(""), std::numeric_limits<double>::infinity()}) {
    Fit fit = autoregressive(2);
    fit.draws.row(3, 17)[first_column + 1] = bad;
    const Summary summary = summarize(fit);
    EXPECT_EQ(summary.columns[1].undefined, Undefined::not_finite);
    EXPECT_THAT(summary.warnings, ElementsAre(HasSubstr("x[2] are NaN or infinite")));
  }
  for (std::size_t length = 0; length < 4; ++length) {
    const Fit fit = autoregressive(1, 0, 2, length);
    EXPECT_THAT(to_text(fit, summarize(fit)),
                AllOf(HasSubstr("undefined: fewer than 4"), HasSubstr("too short")));
  }
}

TEST(Summary, NestedRhatJudgesManyShortChains) {
  Fit fit = autoregressive(1, 0.7, 1024, 10);
  EXPECT_THAT(summarize(fit).warnings, Contains(HasSubstr("R-hat is above")));
  fit.run.superchains = 8;
  EXPECT_THAT(summarize(fit).warnings, IsEmpty());
  alter(fit, first_column, [](double x, std::size_t chain, auto) { return chain < 128 ? x + 1 : x; });
  EXPECT_THAT(summarize(fit).warnings, Contains(HasSubstr("Nested R-hat is above")));
  fit.run.superchains = 7;
  EXPECT_THROW(summarize(fit), InputError);
}

TEST(Summary, WarnsOfTheSamplersStatistics) {
  Fit fit = autoregressive(1);
  EXPECT_THAT(summarize(fit).bfmi, IsEmpty());
  fit.draws.row(0, 5)[place_of(Statistic::divergent)] = 1;
  fit.draws.row(1, 5)[place_of(Statistic::tree_depth)] = fit.run.max_depth;
  alter(fit, place_of(Statistic::energy),
        [](auto, std::size_t chain, std::size_t draw) { return std::sin(draw * (chain == 3 ? 0.1 : 1)); });
  const Summary summary = summarize(fit);
  EXPECT_NEAR(summary.bfmi[0], 2 - 2 * std::cos(1), 0.005);
  EXPECT_THAT(summary.warnings,
              ElementsAre(HasSubstr("1 of 4000 transitions diverged"), HasSubstr("--max-depth"),
                          HasSubstr("E-BFMI is under 0.3 in chain 4")));

  fit.run.transitions_per_draw = 2;
  fit.run.counts["divergences"] = 3;
  EXPECT_THAT(summarize(fit).warnings, Contains(HasSubstr("3 of 8000")));
}

TEST(Summary, LabelsAnApproximateRunWithItsCounts) {
  Fit fit = autoregressive(1);
  fit.run = {.method = Method::published,
             .exact = false,
             .counts = {{"clips", 12}},
             .warnings = {{"own", "Its own."}}};
  const Summary summary = summarize(fit);
  EXPECT_THAT(summary.warnings, ElementsAre("Its own.", HasSubstr("approximate (caps: 0, clips: 12)")));
  EXPECT_THAT(to_text(fit, summary, {.warnings = false}), HasSubstr("published (APPROXIMATE)"));
}

TEST(Summary, ShowsIndicesInBrackets) {
  EXPECT_EQ(display_name({"L.2.1"}), "L[2,1]");
  EXPECT_EQ(display_name({"pair.3:1.2"}), "pair[3].1[2]");
  EXPECT_EQ(display_name({"b.2", "a.b:c"}), "a.b:c");
}

}  // namespace
}  // namespace halfturn
