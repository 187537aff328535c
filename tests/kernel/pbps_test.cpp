// The adjusted half-turn and proximal BPS: invariance, detailed balance, identities, and planted faults.
#include "kernel/pbps.hpp"

#include <gtest/gtest.h>

#include <numbers>

#include "kernel/adjusted.hpp"
#include "kernel/metropolis.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace halfturn::testing {
namespace {

constexpr std::size_t chains = 40000;
constexpr double eta = 1;

const ProductTarget& skewed() {
  static const ProductTarget target(log_gamma_marginal(), 3);
  return target;
}

Vector constant(double value) { return Eigen::VectorXd::Constant(3, value); }

/// An exact draw of the restricted Gaussian oracle at y, by rejection.
Vector draw_oracle(const Vector& y, Random& random) {
  while (true) {
    Vector x = skewed().draw(random);
    if (random.exponential() > (x - y).squaredNorm() / (2 * eta)) return x;
  }
}

enum class Anchor { fixed, redrawn, at_x };

/// How far from exchangeable one half-turn at a fixed y leaves (x, x').
double imbalance(const Bounces& bounces, double level, Anchor anchor, bool without_gaussian) {
  const Vector y = constant(level);
  const auto step = [&](Chain& chain) -> Task<> {
    Vector point = anchor == Anchor::at_x ? chain.state.x : constant(0.2);
    if (anchor == Anchor::redrawn) point = draw_oracle(y, chain.random);
    Remainder remainder{Vector(3), without_gaussian};
    co_await chain.gradient(point, remainder.g0);
    if (without_gaussian) remainder.g0 -= point;
    Arc arc = remainder.launch(chain.state.x, y, eta, chain.random);
    co_await bounces.half_turn(chain, arc, remainder);
  };
  const Moves moves =
      run_chains(skewed().model(), [&](Random& random) { return draw_oracle(y, random); }, step, chains, 1);
  EXPECT_GT(moves.moved(), 0.1);
  return exchange_z(moves.before, moves.after);
}

Moves run_kernel(const Kernel& kernel, const std::function<Vector(Random&)>& start, std::size_t count,
                 int steps) {
  return run_chains(
      skewed().model(), start, [&](Chain& chain) -> Task<> { co_await kernel.step(chain); }, count, steps);
}

double law_error(const PbpsSettings& settings) {
  const Moves moves =
      run_kernel(PbpsKernel(settings), [](Random& random) { return skewed().draw(random); }, chains, 5);
  EXPECT_GT(moves.moved(), 0.5);
  return skewed().law_z(moves.after);
}

/// The adjusted half-turn of one cell, with its log ratio passed through `distort`.
class Distorted : public AdjustedBounces {
 public:
  explicit Distorted(double (*distort)(double)) : AdjustedBounces(1), distort_(distort) {}

  Task<Info> half_turn(Chain& chain, Arc& arc, const Remainder& remainder) const override {
    const double before = co_await chain.value(chain.state.x);
    const double log_ratio = co_await walk_cells(chain, arc, remainder, 1);
    const Vector end = arc.position();
    const double after = co_await chain.value(end);
    const double drop =
        remainder.value(chain.state.x, before) - remainder.value(end, after) + distort_(log_ratio);
    if (metropolis(drop, chain.random).accepted) chain.state.x = end;
    co_return Info{};
  }

 private:
  double (*distort_)(double);
};

TEST(AdjustedHalfTurn, IsReversibleAtEveryY) {
  for (const int cells : {1, 4}) {
    for (const double level : {-0.5, 0.4}) {
      EXPECT_LT(imbalance(AdjustedBounces(cells), level, Anchor::fixed, true), z_limit);
      EXPECT_LT(imbalance(AdjustedBounces(cells), level, Anchor::redrawn, cells == 1), z_limit);
    }
  }
}

TEST(AdjustedHalfTurn, AReferenceThatDependsOnXIsCaught) {
  EXPECT_GT(imbalance(AdjustedBounces(4), 0.4, Anchor::at_x, true), z_fault);
}

TEST(ProximalBps, KeepsTheLaw) {
  const HmcSettings escape{{.step_size = 0.7, .clip = 10}, 2};
  EXPECT_LT(law_error({1, 0, {constant(0)}, std::make_shared<AdjustedBounces>(1)}), z_limit);
  EXPECT_LT(law_error({0.5, 0.3, {constant(0)}, std::make_shared<AdjustedBounces>(4), 0.1, escape}), z_limit);
  EXPECT_LT(law_error({0.3, 0.9, {constant(0.5)}, std::make_shared<AdjustedBounces>(2), 0.3, escape}),
            z_limit);
}

TEST(ProximalBps, FaultsInTheAcceptStepAreCaught) {
  using Distortion = double (*)(double);
  const Distortion positive_part = [](double sum) { return std::max(sum, 0.0); };
  const Distortion wrong_sign = [](double sum) { return -sum; };
  const Distortion always_accept = [](double) -> double { return INFINITY; };
  for (const Distortion fault : {positive_part, wrong_sign, always_accept}) {
    EXPECT_GT(law_error({1, 0, {constant(0)}, std::make_shared<Distorted>(fault)}), z_fault);
    EXPECT_GT(imbalance(Distorted(fault), -0.5, Anchor::fixed, true), z_fault);
  }
}

TEST(ProximalBps, ComesBackFromTheTails) {
  const PbpsKernel kernel({0.5,
                           0.3,
                           {constant(0)},
                           std::make_shared<AdjustedBounces>(4),
                           0.1,
                           {{.step_size = 0.7, .clip = 10}, 2}});
  const auto far_out = [](Random& random) -> Vector { return 6 * standard_normal(3, random).normalized(); };
  EXPECT_LT(skewed().law_z(run_kernel(kernel, far_out, 1000, 300).after), z_limit);
}

TEST(Arc, ConservesItsRadiusAndWithoutBouncesReflectsInItsCenter) {
  Random random(1);
  const Vector x = standard_normal(7, random);
  Arc arc(standard_normal(7, random), 0.6, x, standard_normal(7, random));
  const double radius = arc.radius();
  arc.flow(std::numbers::pi);
  EXPECT_LT((arc.position() - (2 * arc.center - x)).norm(), 1e-13);
  for (int bounce = 0; bounce < 20; ++bounce) {
    arc.flow(random.uniform());
    const Vector field = standard_normal(7, random);
    const double rate = arc.signed_rate(field);
    arc.bounce(field);
    EXPECT_NEAR(arc.signed_rate(field), -rate, 1e-12);
  }
  arc.bounce(Eigen::VectorXd::Zero(7));
  EXPECT_NEAR(arc.radius(), radius, 1e-12);
}

}  // namespace
}  // namespace halfturn::testing
