// Detailed balance and invariance of the thinned half-turns, with faults that break them.
#include <numbers>

#include "kernel/papers/published.hpp"
#include "kernel/pbps.hpp"
#include "papers/fixtures.hpp"

namespace halfturn::testing {
namespace {

/// Far coarser than the paper's, so that bounces matter and FORS is biased: neither may harm the balance.
const ChainSchedule coarse{.eta = 2, .events = Events::bound};
constexpr std::size_t pairs = 12000;

/// q_y on the plane.
struct Oracle {
  explicit Oracle(std::vector<double> y_) : y(std::move(y_)) {}

  Vector draw(Random& random) const {
    Vector x(2);
    x << first.draw(random), second.draw(random);
    return x;
  }

  /// For half-turns whose reference point is `pick(x)`.
  double balance_z(const ChainSchedule& schedule, const std::function<Vector(const Vector&)>& pick) const {
    const Moves moves = run_chains(
        model, [&](Random& random) { return draw(random); },
        [&](Chain& chain) -> Task<> {
          chain.state.y = view(std::span(y));
          co_await half_turn_around(chain, log_cosh_bounds, schedule, pick(chain.state.x));
        },
        pairs, 1);
    return exchange_z(moves.before, moves.after);
  }

  std::vector<double> y;
  Marginal base = log_cosh_marginal();
  Marginal first = tilted(base, 1 / coarse.eta, y[0]);
  Marginal second = tilted(base, 1 / coarse.eta, y[1]);
  Density model = score_model(2, base.slope);
};

Vector origin(const Vector& x) { return 0 * x; }

TEST(HalfTurn, IsReversibleAfterAveragingOverTheReference) {
  const std::vector<std::pair<std::vector<double>, ChainSchedule>> cases = {
      {{0, 1}, coarse}, {{-3, 2}, coarse}, {{5, -0.5}, coarse}, {{-3, 2}, {.eta = coarse.eta, .cap = 12}}};
  for (const auto& [y, schedule] : cases) {
    const Oracle oracle(y);
    const std::vector<double> before = joined(pairs, [&](Random& random) { return oracle.draw(random); });
    std::vector<double> after = before;
    const papers::Tally tally = papers::half_turn({oracle.model, log_cosh_bounds}, schedule, y, after);
    EXPECT_LT(exchange_z(split(before, 2), split(after, 2)), z_limit);
    EXPECT_GT(tally.bounces, pairs / 2);
    EXPECT_LE(tally.caps, schedule.events == Events::bound ? 0 : tally.candidates / 1000);
  }
}

TEST(HalfTurn, IsReversibleForAFixedReferenceOnly) {
  const Oracle oracle({-3, 2});
  EXPECT_LT(oracle.balance_z(coarse, origin), z_limit);
  EXPECT_GT(oracle.balance_z(coarse, [](const Vector& x) { return x; }), z_fault);
}

TEST(HalfTurn, IsBiasedByALowCapAndCountsIt) {
  const Oracle oracle({-3, 2});
  const ChainSchedule low{.eta = coarse.eta, .cap = 0.2};
  EXPECT_GT(oracle.balance_z(low, origin), z_fault);
  std::vector<double> points(2 * 1000);
  const papers::Tally tally = papers::half_turn({oracle.model, log_cosh_bounds}, low, oracle.y, points);
  EXPECT_GT(tally.caps, tally.candidates / 10);
}

TEST(HalfTurn, ReturnsAPathThatFollowsTheFlowAndKeepsItsRadius) {
  const Oracle oracle({-3, 2});
  std::vector<double> points(2 * 50, 1.5);
  std::vector<papers::Path> paths;
  const papers::Tally tally =
      papers::half_turn({oracle.model, log_cosh_bounds}, coarse, oracle.y, points, &paths);
  const auto vector = [](const std::vector<double>& values) { return Vector(view(std::span(values))); };
  std::size_t bounces = 0;
  for (std::size_t k = 0; k < paths.size(); ++k) {
    const auto& [reference, center, scale, stops] = paths[k];
    EXPECT_NEAR(center[0], oracle.y[0] - coarse.eta * oracle.base.slope(reference[0]), 1e-12);
    EXPECT_EQ(stops.back().time, std::numbers::pi);
    EXPECT_EQ(stops.back().position[1], points[2 * k + 1]);
    bounces += stops.size() - 2;
    for (std::size_t j = 1; j < stops.size(); ++j) {
      Arc arc(vector(center), scale, vector(stops[j - 1].position), vector(stops[j - 1].momentum));
      arc.flow(stops[j].time - stops[j - 1].time);
      EXPECT_LT((arc.position() - vector(stops[j].position)).norm(), 1e-12);
      EXPECT_NEAR(arc.momentum.norm(), vector(stops[j].momentum).norm(), 1e-12);
    }
  }
  EXPECT_GT(bounces, 20);
  EXPECT_EQ(bounces, tally.bounces);
}

class Invariance : public ::testing::Test {
 protected:
  Moves run(const std::function<Task<>(Chain&)>& step, int steps) {
    return run_chains(model, [&](Random& random) { return target.draw(random); }, step, chains, steps);
  }

  /// Proximal BPS with the Gaussian in its flow, and the origin as its reference point.
  Moves run_practical(const Thinning& thinning) {
    Probe reference{Eigen::VectorXd::Zero(3), Vector(3)};
    model.make_evaluator(serial_executor())->evaluate({1, reference.x.span(), {}, reference.gradient.span()});
    reference.gradient = -reference.gradient;
    const PbpsKernel kernel({.remainder = {Eigen::VectorXd::Zero(3)},
                             .bounces = std::make_shared<ThinnedBounces>(thinning, reference, 0.01)});
    return run([&](Chain& chain) -> Task<> { co_await kernel.step(chain); }, 10);
  }

  std::size_t chains = 6000;
  ProductTarget target{log_cosh_marginal(), 3};
  Density model = target.model();
};

TEST_F(Invariance, ThePublishedChainKeepsTheTarget) {
  for (const Events events : {Events::capped, Events::bound}) {
    ChainSchedule schedule = chain_schedule(log_cosh_bounds, 3, 0.01);
    schedule.events = events;
    std::vector<double> points = joined(2000, [&](Random& random) { return target.draw(random); });
    const papers::Tally tally = papers::proximal_bps({model, log_cosh_bounds}, schedule, 20, points);
    EXPECT_LT(target.law_z(split(points, 3)), z_limit);
    EXPECT_LE(tally.caps, events == Events::bound ? 0 : tally.candidates / 100);
    EXPECT_LT(tally.clips, tally.estimates / 100);
  }
}

TEST_F(Invariance, ThePublishedChainFailsWithAWrongSignInItsReflection) {
  const ChainSchedule schedule{.eta = 0.2, .resampling = 0.3, .events = Events::bound};
  const PublishedKernel kernel(log_cosh_bounds, schedule, 0.01);
  const auto law_z = [&](double sign) {
    const Moves moves = run(
        [&](Chain& chain) -> Task<> {
          // The kernel's 2x - y then comes out as 2x + y.
          if (chain.state.has_y) chain.state.y *= sign;
          co_await kernel.step(chain);
        },
        3);
    return target.law_z(moves.after);
  };
  EXPECT_LT(law_z(1), z_limit);
  EXPECT_GT(law_z(-1), z_fault);
}

TEST_F(Invariance, BoundEventsKeepTheTargetWithEveryRatioAtMostOne) {
  chains = 40000;
  const Moves moves = run_practical({Events::bound, log_cosh_bounds});
  EXPECT_LT(target.law_z(moves.after), z_limit);
  EXPECT_EQ(moves.counts.caps, 0);
  EXPECT_GT(moves.counts.bounces, chains);
}

TEST_F(Invariance, BoundEventsFailIfTheLowerBoundIsForgotten) {
  chains = 40000;
  const Moves moves = run_practical({Events::bound, {1, 1, false, false}});
  EXPECT_GT(target.law_z(moves.after), z_fault);
  EXPECT_GT(moves.counts.caps, 0);
  EXPECT_THAT([&] { run_practical({Events::bound, {1, 1, false, true}}); }, fails_with("thinning ratio"));
}

TEST_F(Invariance, CappedEventsKeepTheTargetUnderAHighCap) {
  EXPECT_LT(target.law_z(run_practical({Events::capped, log_cosh_bounds, 6}).after), z_limit);
}

}  // namespace
}  // namespace halfturn::testing
