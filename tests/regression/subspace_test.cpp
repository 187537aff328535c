// With more columns than rows, sampling a subspace and drawing the rest gives the whole posterior.
#include <gtest/gtest.h>

#include <cmath>

#include "base/iota.hpp"
#include "halfturn/sample.hpp"
#include "support/checks.hpp"
#include "support/regressions.hpp"

namespace halfturn::testing {
namespace {

/// Stein's identities for the naive density: E[score] = 0 and E[(parameter - constant) * score] = -1. Returns
/// the largest of their errors over the coefficients, in standard errors of batch means.
double worst_identity(const Draws& draws, const NaiveDensity& density, std::size_t coefficients,
                      double stretch) {
  constexpr std::size_t batch = 50;
  double worst = 0;
  for (std::size_t j = 0; j < coefficients; ++j) {
    Mean first;
    Mean second;
    for (std::size_t start = 0; start < draws.chains() * draws.length(); start += batch) {
      std::array<double, 2> totals{};
      for (std::size_t i = start; i < start + batch; ++i) {
        const auto row = draws.row(i / draws.length(), i % draws.length()).subspan(statistic_names.size());
        std::vector<double> point(row.begin(), row.end());
        point[j] *= stretch;
        const long double here = density(point);
        point[j] += 1e-8;
        const double score = (density(point) - here) / 1e-8;
        totals = {totals[0] + score, totals[1] + point[j] * score};
      }
      first.add(totals[0] / batch);
      second.add(totals[1] / batch);
    }
    worst = std::max({worst, std::abs(first.z(0)), std::abs(second.z(-1))});
  }
  return worst;
}

TEST(Subspace, GivesThePosteriorOfEverySlope) {
  Problem problem = generate("bernoulli", {.rows = 5, .continuous = 9, .terms = "."});
  problem.options.prior_scale = 0.7;
  const auto model = problem.model();
  EXPECT_EQ(model->dimension(),
            5);  // Centring takes one dimension from the rows, and the intercept adds one.
  const Fit fit = sample(*model, {.threads = 1, .seed = 1});
  const NaiveDensity density(problem);
  EXPECT_LT(worst_identity(fit.draws, density, 10, 1), z_limit);
  EXPECT_GT(worst_identity(fit.draws, density, 10, 1.3), z_fault);
}

TEST(Subspace, KeepsTheLikelihoodOfEveryFamily) {
  for (const std::string family : {"binomial", "negbinomial", "student_t"}) {
    Problem problem =
        generate(family, {.rows = 12, .terms = "x0 * g + x1 * f + offset(e)", .weighted = true});
    problem.options.priors = {"b=normal(0.1, 0.3)"};
    const auto model = problem.model();
    ASSERT_LT(model->dimension(), model->columns().size());
    const NaiveDensity naive(problem);
    // At a position and its mirror image in the subspace, the prior is the same.
    const std::vector<double> position = scatter(*model, 1, 0.5);
    std::vector<double> mirrored = position;
    const std::size_t scales = family == "binomial" ? 0 : family == "negbinomial" ? 1 : 2;
    for (std::size_t j = 1; j + scales < position.size(); ++j) mirrored[j] = -position[j];
    EXPECT_NEAR(
        evaluate(*model, position).values[0] - evaluate(*model, mirrored).values[0],
        naive.log_likelihood(report(*model, position, 1)) - naive.log_likelihood(report(*model, mirrored, 2)),
        1e-9);
  }
}

TEST(Subspace, DrawsTheSameWhateverTheBatch) {
  const auto model = generate("poisson", {.rows = 10, .continuous = 70, .terms = "."}).model();
  const std::vector<double> positions = scatter(*model, 7, 0.5);
  std::vector<std::uint64_t> seeds(7);
  fill_consecutive(seeds, 10);
  std::vector<double> rows(7 * 71);
  model->make_evaluator(serial_executor())->report(positions, seeds, rows);
  for (std::size_t i = 0; i < 7; ++i) {
    const auto position = std::span(positions).subspan(i * model->dimension(), model->dimension());
    EXPECT_TRUE(std::ranges::equal(report(*model, position, seeds[i]), std::span(rows).subspan(i * 71, 71)));
  }
}

TEST(Subspace, IsNotUsedUnderOtherPriors) {
  Problem problem = generate("bernoulli", {.rows = 5, .continuous = 9, .terms = "."});
  problem.options.priors = {"x3=cauchy(0,1)"};
  EXPECT_EQ(problem.model()->dimension(), 10);
}

TEST(Subspace, LeavesSigmaItsPriorWhereTheRowsCannotTell) {
  Problem problem = generate("gaussian", {.rows = 6, .continuous = 400, .terms = "."});
  problem.options.priors = {"sigma=exponential(2)"};
  const Fit fit = sample(*problem.model(), {.threads = 1, .seed = 1});
  Mean sigma;
  for (std::size_t i = 0; i < 4000; i += 5) sigma.add(fit.draws.value(401, i / 1000, i % 1000));
  EXPECT_LT(std::abs(sigma.z(0.5)), z_limit);
}

}  // namespace
}  // namespace halfturn::testing
