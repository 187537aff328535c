// Tilts, the proximal query, FORS and the recursion that ends in it.
#include "kernel/papers/fors.hpp"
#include "kernel/papers/picard.hpp"
#include "kernel/papers/recursion.hpp"
#include "papers/fixtures.hpp"

namespace halfturn::testing {
namespace {

TEST(Tilt, ComposesToTheSumOfItsQuadratics) {
  const Tilt first{0.7, {1, -2}};
  const std::vector<double> y = {0.5, 3};
  const Tilt both = first.observe(y, 0.4);
  const auto energy = [](const Tilt& tilt, const Vector& x) {
    return tilt.precision * (x - view(std::span(tilt.center))).squaredNorm() / 2;
  };
  const auto gap = [&](const Vector& x) { return energy(both, x) - energy(first, x) - energy({2.5, y}, x); };
  Random random(1);
  const double constant = gap(standard_normal(2, random));
  for (int k = 0; k < 10; ++k) EXPECT_NEAR(gap(standard_normal(2, random)), constant, 1e-12);
  EXPECT_EQ(Tilt{}.observe(y, 0.5).center, y);
  EXPECT_THROW((void)first.observe(y, 0), InputError);
  EXPECT_THROW((void)first.observe(std::vector{1.0}, 1), InputError);
}

/// The base measure has three atoms and no density. A coin picks the tilt and the variance; the tilt is
/// updated as if the variance were `believed` times the true one. Returns the worst cell of (coin, x').
double joint_recovery_z(double believed) {
  const std::array atoms = {-1.0, 0.2, 1.5};
  const std::array<Tilt, 2> tilts = {Tilt{0.5, {1}}, Tilt{2, {-0.5}}};
  const std::array variances = {1.5, 0.3};
  const auto masses = [&](const Tilt& tilt) {
    Eigen::Array3d weights(atoms.data());
    weights = (-tilt.precision * (weights - tilt.center[0]).square() / 2).exp();
    return Eigen::Array3d(weights / weights.sum());
  };
  Random random(2);
  const auto draw = [&](const Tilt& tilt) {
    const Eigen::Array3d mass = masses(tilt);
    const double u = random.uniform();
    return (u > mass[0] ? 1 : 0) + (u > mass[0] + mass[1] ? 1 : 0);
  };
  std::array<Mean, 6> cells;
  for (int k = 0; k < 100000; ++k) {
    const int coin = random.uniform() < 0.5 ? 1 : 0;
    const std::array y = {atoms[draw(tilts[coin])] + std::sqrt(variances[coin]) * random.normal()};
    const int cell = 3 * coin + draw(tilts[coin].observe(y, believed * variances[coin]));
    for (int other = 0; other < 6; ++other) cells[other].add(other == cell ? 1 : 0);
  }
  double worst = 0;
  for (int cell = 0; cell < 6; ++cell)
    worst = std::max(worst, cells[cell].z(masses(tilts[cell / 3])[cell % 3] / 2));
  return worst;
}

TEST(Tilt, RecoversStateAndPointJointly) {
  EXPECT_LT(joint_recovery_z(1), z_limit);
  EXPECT_GT(joint_recovery_z(0.5), z_fault);
}

TEST(ProximalQuery, StopsWithinItsToleranceAndCountsItsGradients) {
  const Density model = score_model(1, [](double x) { return 2 * x; });
  std::vector<double> points = {3, 0, -1};
  const papers::Tally tally = papers::proximal_query({model, {1, 2}}, 0.25, 1e-3, points);
  EXPECT_THAT(points, ::testing::Pointwise(::testing::DoubleNear(1e-3), {2.0, 0.0, -1 / 1.5}));
  // Move k is |y| / 2^(k + 1), and the first of at most 1e-3 / 2 ends the query.
  EXPECT_EQ(tally.gradients, 13 + 1 + 11);
}

TEST(ProximalQuery, SolvesItsEquationOnASkewedTarget) {
  const Marginal marginal = log_cosh_marginal();
  const Density model = score_model(2, marginal.slope);
  const std::vector<double> y = {4, -3};
  std::vector<double> x = y;
  papers::proximal_query({model, log_cosh_bounds}, 0.9, 1e-9, x);
  for (int k = 0; k < 2; ++k) EXPECT_NEAR(x[k] + 0.9 * marginal.slope(x[k]), y[k], 2e-9);
}

TEST(ProximalQuery, SaysWhenItDoesNotContract) {
  const Density model = score_model(1, [](double x) { return 10 * x; });
  std::vector<double> x = {1};
  EXPECT_THAT([&] { papers::proximal_query({model, {1, 1}}, 0.5, 1e-6, x); },
              fails_with("does not contract"));
  EXPECT_THROW(papers::proximal_query({model, {1, 2}}, 0.5, 1e-6, x), InputError);
}

TEST(Fors, DrawsTheTiltedLawWhereItsProposalDoesNot) {
  constexpr double precision = 12;
  const Marginal base = log_cosh_marginal();
  const ProductTarget target(base, 3);
  const ProductTarget truth(tilted(base, precision, 0), 3);
  const Density model = target.model();
  std::vector<double> points(3 * 100000);
  const papers::Tally tally = papers::fors({model, log_cosh_bounds}, {precision, {0, 0, 0}}, points);
  EXPECT_LT(truth.law_z(split(points, 3)), z_limit);
  EXPECT_LT(tally.clips, tally.estimates / 1000);
  EXPECT_NEAR(tally.estimates / 100000.0, 3.5, 0.3);

  // Planted: no accept step, which leaves the law of the linearised potential.
  const ProductTarget proposal(
      tilted({[&](double x) { return base.slope(0) * x; }, base.slope}, precision, 0), 3);
  EXPECT_GT(truth.law_z(split(joined(100000, [&](Random& random) { return proposal.draw(random); }), 3)),
            z_fault);
}

TEST(Fors, CountsItsClipsUnderATiltThatIsTooWeak) {
  const Density model = score_model(50, [](double x) { return x; });
  std::vector<double> points(50 * 100);
  const papers::Tally tally = papers::fors({model, {1, 1}}, {2, std::vector<double>(50)}, points);
  EXPECT_GT(tally.clips, tally.estimates / 2);
}

class Samplers : public ::testing::Test {
 protected:
  Marginal marginal = log_cosh_marginal();
  ProductTarget target{marginal, 4};
  Density model = target.model();
  papers::Problem problem{model, log_cosh_bounds};
  std::vector<double> points = std::vector<double>(4 * 1200, 30.0);
};

TEST_F(Samplers, PicardHmcDrawsTheTargetFromAFarStart) {
  papers::smoothed_picard_hmc(problem, 0.02, points);
  EXPECT_LT(target.law_z(split(points, 4)), z_limit);
}

TEST_F(Samplers, TheRecursionDrawsTheTargetUnderAnyTilt) {
  papers::recursive_rgo(problem, {}, 0.02, points);
  EXPECT_LT(target.law_z(split(points, 4)), z_limit);
  papers::recursive_rgo({model, log_cosh_bounds, 1}, {1, {0, 0, 0, 0}}, 0.02, points);
  EXPECT_LT(ProductTarget(tilted(marginal, 1, 0), 4).law_z(split(points, 4)), z_limit);
}

TEST_F(Samplers, TheWarmStartAndThePipelineArriveFromAFarStart) {
  points.resize(4 * 250);
  std::vector<double> again = points;
  papers::warm_start(problem, points);
  EXPECT_LT(target.law_z(split(points, 4)), z_limit);
  const papers::Tally tally = papers::published_pipeline({model, log_cosh_bounds, 1}, 0.01, again);
  EXPECT_LT(target.law_z(split(again, 4)), z_limit);
  EXPECT_GT(tally.bounces, 0);
}

/// On N(0, I), one stage written out, whose tilt allows for `share` of the phases' smoothing; then the
/// product's recursion. With share 0 it is the fault a = tau / beta.
double variance_z_after_stage(double share) {
  constexpr Index dimension = 50;
  const Density model = score_model(dimension, [](double x) { return x; });
  const Moves moves = run_chains(
      model, [](Random& random) { return standard_normal(dimension, random); },
      [&](Chain& chain) -> Task<> {
        const double variance = 0.25 + 0.2;
        const Vector y = chain.state.x + std::sqrt(variance) * standard_normal(dimension, chain.random);
        const Potential potential{Curvature{}, Tilt{}.observe(y.span(), share * 0.25 + 0.2)};
        chain.state.x = co_await recursive_draw(chain, potential, 0.1, y);
      },
      300, 1);
  Mean variance;
  for (const Vector& x : moves.after) variance.add(x.squaredNorm() / dimension);
  return variance.z(1);
}

TEST(Recursion, MustCountTheSmoothingAsNoise) {
  EXPECT_LT(variance_z_after_stage(1), z_limit);
  EXPECT_GT(variance_z_after_stage(0), z_fault);
  // The product's own first stage has these very settings, and this many draws.
  const Density model = score_model(50, [](double x) { return x; });
  ASSERT_EQ(picard_schedule({}, 50, 0.1).smoothing, 0.25);
  std::vector<double> points(50 * 300);
  papers::recursive_rgo({model, {}}, {}, 0.1, points);
  Mean variance;
  for (const double x : points) variance.add(x * x);
  EXPECT_LT(variance.z(1), z_limit);
}

TEST(Assumptions, AreNamedWhenPromisedAndCountedWhenNot) {
  const Density steep = score_model(2, [](double x) { return 1.5 * x; });
  const Density double_well = score_model(2, [](double x) { return x - 2 * std::tanh(x); });
  const Density flat = score_model(1, [](double) { return 1.0; });
  const Density bounded = score_model(1, [](double x) { return x < 1 ? x : NAN; });
  const auto draw = [](const Model& model, const Curvature& bounds) {
    std::vector<double> points(20);
    return papers::smoothed_picard_hmc({model, bounds}, 0.1, points);
  };
  EXPECT_THAT([&] { draw(steep, {1, 1}); }, fails_with("1.5 times 'beta'"));
  EXPECT_THAT([&] { draw(steep, {3, 3}); }, fails_with("0.5 times 'alpha'"));
  EXPECT_THAT([&] { draw(double_well, {0.5, 1}); }, fails_with("not convex"));
  EXPECT_THAT([&] { draw(flat, {1, 1, false, false}); }, fails_with("improper"));
  EXPECT_THAT([&] { draw(bounded, {1, 1}); }, fails_with("not finite"));
  EXPECT_GT(draw(steep, {1, 1, false, false}).violations, 0);
  EXPECT_EQ(draw(steep, {1.5, 1.5}).violations, 0);
  EXPECT_THROW(draw(steep, {2, 1}), InputError);
}

}  // namespace
}  // namespace halfturn::testing
