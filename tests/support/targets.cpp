// Quadrature for the test targets, and the statistics of the invariance and balance tests.
#include "support/targets.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/linear_algebra.hpp"
#include "support/checks.hpp"

namespace halfturn::testing {
namespace {

constexpr int cells = 40000;

const std::array<Marginal::Function, 6> features = {
    [](double x) { return x; },
    [](double x) { return x * x; },
    [](double x) { return std::tanh(2 * x); },
    [](double x) { return std::exp(-2 * x * x); },
    [](double x) { return 1 / (1 + std::exp(8 - 8 * x)); },
    [](double x) { return 1 / (1 + std::exp(8 + 8 * x)); },
};

}  // namespace

Marginal::Marginal(Function potential_, Function slope_, double low, double high)
    : potential(std::move(potential_)), slope(std::move(slope_)), low_(low), spacing_((high - low) / cells) {
  cumulative_.push_back(0);
  for (int cell = 0; cell < cells; ++cell) {
    cumulative_.push_back(cumulative_.back() + std::exp(-potential(low + (cell + 0.5) * spacing_)));
  }
  const double total = cumulative_.back();
  for (double& mass : cumulative_) mass /= total;
}

double Marginal::draw(Random& random) const {
  const auto cell = std::ranges::upper_bound(cumulative_, random.uniform()) - cumulative_.begin() - 1;
  return low_ + (static_cast<double>(cell) + random.uniform()) * spacing_;
}

double Marginal::expectation(const Function& function) const {
  double sum = 0;
  for (int cell = 0; cell < cells; ++cell) {
    const double mass = cumulative_[cell + 1] - cumulative_[cell];
    if (mass > 0) sum += mass * function(low_ + (cell + 0.5) * spacing_);
  }
  return sum;
}

Marginal log_gamma_marginal() {
  return {[](double x) { return 2 * (std::exp(x) - x); }, [](double x) { return 2 * std::expm1(x); }, -20, 5};
}

Marginal log_cosh_marginal() {
  return {[](double x) { return x * x / 8 + 0.75 * std::log(std::cosh(x - 1)); },
          [](double x) { return x / 4 + 0.75 * std::tanh(x - 1); }, -15, 15};
}

ProductTarget::ProductTarget(Marginal marginal, Index dimension) : marginal_(std::move(marginal)) {
  Matrix noise(dimension, dimension);
  Random(7).fill_normal(span_of(noise));
  rotation_ = decompose_symmetric(outer_square(noise)).vectors;
}

Density ProductTarget::model() const {
  return {static_cast<std::size_t>(rotation_.rows()),
          [this](std::span<const double> x, std::span<double> gradient) {
            const Vector factors = rotation_.transpose() * view(x);
            const Vector slopes = factors.unaryExpr(std::cref(marginal_.slope));
            view(gradient).noalias() = -rotation_ * slopes;
            return -factors.unaryExpr(std::cref(marginal_.potential)).sum();
          }};
}

Vector ProductTarget::draw(Random& random) const {
  Vector factors(rotation_.rows());
  for (double& factor : factors) factor = marginal_.draw(random);
  return rotation_ * factors;
}

double ProductTarget::law_z(const std::vector<Vector>& points) const {
  double worst = 0;
  for (const auto& feature : features) {
    const double expected = marginal_.expectation(feature);
    Mean pooled;
    Mean first;
    Mean pair;
    for (const Vector& point : points) {
      const Vector factors = rotation_.transpose() * point;
      const Vector errors = factors.unaryExpr(std::cref(feature)).array() - expected;
      pooled.add(errors.mean());
      first.add(errors[0]);
      pair.add(errors.size() > 1 ? errors[0] * errors[1] : 0);
    }
    worst = std::max({worst, pooled.z(0), first.z(0), pair.z(0)});
  }
  return worst;
}

double exchange_z(const std::vector<Vector>& before, const std::vector<Vector>& after) {
  double worst = 0;
  const Index last = before.front().size() - 1;
  for (const auto& feature : features) {
    std::array<Mean, 4> asymmetries;
    for (std::size_t k = 0; k < before.size(); ++k) {
      const Vector& x = before[k];
      const Vector& y = after[k];
      asymmetries[0].add(feature(x[0]) - feature(y[0]));
      asymmetries[1].add(feature(x[last]) - feature(y[last]));
      asymmetries[2].add(feature(x[0]) * y[0] - feature(y[0]) * x[0]);
      asymmetries[3].add(feature(x[0]) * y[last] - feature(y[0]) * x[last]);
    }
    for (const Mean& asymmetry : asymmetries) worst = std::max(worst, asymmetry.z(0));
  }
  return worst;
}

double Moves::moved() const {
  double count = 0;
  for (std::size_t k = 0; k < before.size(); ++k) count += before[k] != after[k] ? 1 : 0;
  return count / static_cast<double>(before.size());
}

Moves run_chains(const Model& model, const std::function<Vector(Random&)>& start,
                 const std::function<Task<>(Chain&)>& step, std::size_t chains, int steps) {
  Moves moves;
  constexpr std::size_t most_at_once = 500;
  for (std::size_t done = 0; done < chains; done += most_at_once) {
    Ensemble ensemble(model, std::min(most_at_once, chains - done), done + 1, serial_executor());
    for (Chain& chain : ensemble.chains()) {
      chain.next_iteration();
      chain.state.x = moves.before.emplace_back(start(chain.random));
    }
    ensemble.run([&](Chain& chain) -> Task<> {
      for (int k = 0; k < steps; ++k) {
        chain.next_iteration();
        co_await step(chain);
      }
    });
    for (const Chain& chain : ensemble.chains()) moves.after.push_back(chain.state.x);
    moves.counts += ensemble.counts();
  }
  return moves;
}

}  // namespace halfturn::testing
