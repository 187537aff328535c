// The quadrature, and the law of a Picard phase on a Gaussian, where the phase is linear.
#include "kernel/papers/picard.hpp"

#include "kernel/papers/proximal.hpp"
#include "papers/fixtures.hpp"

namespace halfturn::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

TEST(Quadrature, HasTheClosedFormForThreeNodes) {
  const Quadrature rule = chebyshev_lobatto(3, 2);
  EXPECT_THAT(rule.nodes, Pointwise(DoubleNear(1e-15), {0.0, 1.0, 2.0}));
  EXPECT_THAT(rule.momentum_weights, Pointwise(DoubleNear(1e-15), {1 / 3.0, 4 / 3.0, 1 / 3.0}));
  EXPECT_THAT(rule.layer_weights, Pointwise(DoubleNear(1e-15), {0.0, 0.0, 0.0, 7 / 24.0, 6 / 24.0, -1 / 24.0,
                                                                16 / 24.0, 32 / 24.0, 0.0}));
  EXPECT_THROW(chebyshev_lobatto(1, 1), InputError);
}

TEST(Quadrature, IsExactBelowItsCount) {
  for (const std::size_t count : {2, 3, 4, 7, 20, 64}) {
    const Quadrature rule = chebyshev_lobatto(count, 0.9);
    // NOLINTNEXTLINE(bugprone-float-loop-counter): whole numbers are exact.
    for (double degree = 0; degree < static_cast<double>(count); ++degree) {
      const auto integral = [&](const double* weights) {
        return ConstView(weights, count).dot(view(std::span(rule.nodes)).array().pow(degree).matrix());
      };
      const auto twice = [&](double t) { return std::pow(t, degree + 2) / ((degree + 1) * (degree + 2)); };
      EXPECT_NEAR(integral(rule.momentum_weights.data()), std::pow(0.9, degree + 1) / (degree + 1), 1e-13);
      EXPECT_NEAR(integral(rule.position_weights.data()), twice(0.9), 1e-13);
      for (std::size_t i = 0; i < count; ++i) {
        EXPECT_NEAR(integral(&rule.layer_weights[i * count]), twice(rule.nodes[i]), 1e-13);
      }
    }
  }
}

constexpr double beta = 4;
constexpr double stiffness = 3;
constexpr double first_x = 0.8;
constexpr double first_p = -0.6;
constexpr Index dimension = 1000;

/// The worst error in the means and covariances of (x, p) after one phase on V = stiffness x^2 / 2. Each
/// quantity of the paper's recursion is held as its coefficients on 1 and on the phase's normal draws.
double phase_law_z(const PicardSchedule& schedule, std::span<const double> xs, std::span<const double> ps) {
  const Quadrature& rule = schedule.quadrature;
  const Index count = std::ssize(rule.nodes);
  const double curvature = stiffness / beta;
  const double eta = schedule.smoothing;
  Index used = 0;
  const auto fresh = [&] { return Eigen::VectorXd(Eigen::VectorXd::Unit(3 + 2 * count, used++)); };
  const auto forces = [&](Matrix nodes) {
    for (auto node : nodes.colwise())
      node = curvature * (node / (1 + eta * curvature) + std::sqrt(eta) * fresh());
    return nodes;
  };
  const auto weights = [](const std::vector<double>& values) { return view(std::span(values)); };
  const double kept = std::exp(-rule.step / 2);
  const Eigen::VectorXd one = fresh();
  Eigen::VectorXd x = std::sqrt(beta) * first_x * one;
  Eigen::VectorXd p = kept * first_p * one + std::sqrt(1 - kept * kept) * fresh();
  Matrix nodes = x.replicate(1, count) + p * weights(rule.nodes).transpose();
  nodes -= forces(nodes).lazyProduct(Eigen::Map<const Matrix>(rule.layer_weights.data(), count, count));
  const Matrix second = forces(nodes);
  x = (x + rule.step * p - second * weights(rule.position_weights)) / std::sqrt(beta);
  p = kept * (p - second * weights(rule.momentum_weights)) + std::sqrt(1 - kept * kept) * fresh();

  std::array<Mean, 5> moments;
  for (std::size_t k = 0; k < xs.size(); ++k) {
    const double u = xs[k] - x[0];
    const double v = ps[k] - p[0];
    const std::array values = {u, v, u * u, u * v, v * v};
    for (std::size_t j = 0; j < values.size(); ++j) moments[j].add(values[j]);
  }
  x[0] = p[0] = 0;
  return std::max({moments[0].z(0), moments[1].z(0), moments[2].z(x.dot(x)), moments[3].z(x.dot(p)),
                   moments[4].z(p.dot(p))});
}

class Phase : public ::testing::Test {
 protected:
  double law_z() {
    papers::picard_phases({model, {1, beta}}, schedule, xs, ps);
    return phase_law_z(schedule, xs, ps);
  }

  Density model = score_model(dimension, [](double x) { return stiffness * x; });
  /// Coarse, so that every term shows.
  PicardSchedule schedule{chebyshev_lobatto(3, 1.8), 0.6, 1e-4};
  std::vector<double> xs = std::vector<double>(100 * dimension, first_x);
  std::vector<double> ps = std::vector<double>(100 * dimension, first_p);
};

TEST_F(Phase, HasItsExactLaw) { EXPECT_LT(law_z(), z_limit); }

TEST_F(Phase, TakesTheCallersOwnRule) {
  schedule.quadrature = {1.2, {0.3, 0.9}, {0.1, -0.2, 0.5, 0.05}, {0.6, 0.1}, {0.4, 0.7}};
  EXPECT_LT(law_z(), z_limit);
  schedule.quadrature.layer_weights.pop_back();
  EXPECT_THROW(law_z(), InputError);
}

TEST_F(Phase, OfNoLengthChangesNothing) {
  schedule = {chebyshev_lobatto(4, 0)};
  papers::picard_phases({model, {1, beta}}, schedule, xs, ps);
  EXPECT_THAT(xs, ::testing::Each(first_x));
  EXPECT_THAT(ps, ::testing::Each(first_p));
}

TEST_F(Phase, FailsWhenBothLayersShareTheirNoise) {
  Ensemble ensemble(model, 100, 0, serial_executor());
  const Potential potential{Curvature{1, beta}};
  ensemble.run([&](Chain& chain) -> Task<> {
    const Forces replayed = [&](const Vector& nodes) {
      chain.random = Random(make_key(1, chain.index, 0));
      return smoothed_forces(chain, potential, schedule.smoothing / beta, schedule.tolerance, nodes);
    };
    Random friction(make_key(2, chain.index, 0));
    View stored_x(&xs[chain.index * dimension], dimension);
    View stored_p(&ps[chain.index * dimension], dimension);
    Vector x = stored_x;
    Vector p = stored_p;
    co_await picard_phase(schedule.quadrature, beta, replayed, x, p, friction);
    stored_x = x;
    stored_p = p;
  });
  EXPECT_GT(phase_law_z(schedule, xs, ps), z_fault);
}

/// N(0, I), which notes the size of each batch.
struct BatchLog : Model {
  struct Logger : Evaluator {
    explicit Logger(std::vector<std::size_t>& sizes) : sizes(sizes) {}
    void evaluate(const Batch& batch) override {
      sizes.push_back(batch.size);
      view(batch.gradients) = -view(batch.positions);
    }
    std::vector<std::size_t>& sizes;
  };
  std::size_t dimension() const override { return 2; }
  std::unique_ptr<Evaluator> make_evaluator(Executor&) const override {
    return std::make_unique<Logger>(sizes);
  }
  mutable std::vector<std::size_t> sizes;
};

TEST(Phases, PutAllNodesOfAllChainsInOneBatch) {
  const BatchLog model;
  std::vector<double> xs(2 * 7, 1.0);
  std::vector<double> ps(2 * 7, 1.0);
  papers::picard_phases({model, {}}, {chebyshev_lobatto(5, 0.3), 0.1, 10}, xs, ps);
  EXPECT_THAT(model.sizes, ::testing::ElementsAre(35, 35, 35, 35));
}

}  // namespace
}  // namespace halfturn::testing
