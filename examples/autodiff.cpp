// A mixture of two normals with constrained parameters, differentiated by Eigen's AutoDiff module.
#include <Eigen/Core>
#include <array>
#include <cstdio>
#include <unsupported/Eigen/AutoDiff>
#include <vector>

#include "halfturn/gradient_check.hpp"
#include "halfturn/parameters.hpp"
#include "halfturn/random.hpp"
#include "halfturn/sample.hpp"
#include "halfturn/summary.hpp"

namespace {

/// Turns a function of `Size` values, written for any scalar type, into one that also gives its gradient.
/// Forward mode costs one pass for each value, which suits a few dozen of them at most.
template <int Size, class Function>
halfturn::ConstrainedDensity::Function differentiate(const Function& function) {
  using Gradient = Eigen::Matrix<double, Size, 1>;
  using Dual = Eigen::AutoDiffScalar<Gradient>;
  return [function](std::span<const double> values, std::span<double> gradient) {
    std::array<Dual, Size> duals;
    for (int i = 0; i < Size; ++i) duals[i] = Dual(values[i], Size, i);
    const Dual result = function(std::span<const Dual>(duals));
    Gradient::Map(gradient.data()) = result.derivatives();
    return result.value();
  };
}

std::vector<double> simulate() {
  halfturn::Random random(1);
  std::vector<double> data(200);
  for (double& y : data) y = (random.uniform() < 0.3 ? -2 : 1.5) + 0.8 * random.normal();
  return data;
}

halfturn::ConstrainedDensity make_mixture(const std::vector<double>& data) {
  halfturn::Parameters parameters;
  const auto weight = parameters.add("weight", halfturn::simplex(2));
  const auto centre = parameters.add("centre", halfturn::ordered(2));
  const auto sigma = parameters.add("sigma", halfturn::bounded({.lower = 0}));

  const auto log_density = [=]<class Real>(std::span<const Real> values) {
    const auto w = weight.in(values);
    const auto mu = centre.in(values);
    Real sum = -(mu[0] * mu[0] + mu[1] * mu[1]) / 50.0 - sigma(values);  // normal(0, 5), exponential(1)
    for (const double y : data) {
      const Real left = (y - mu[0]) / sigma(values);
      const Real right = (y - mu[1]) / sigma(values);
      sum += log((w[0] * exp(-0.5 * left * left) + w[1] * exp(-0.5 * right * right)) / sigma(values));
    }
    return sum;
  };
  return {parameters, differentiate<5>(log_density)};
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  const halfturn::ConstrainedDensity model = make_mixture(simulate());
  const halfturn::GradientCheck check = halfturn::check_gradient(model, {.radius = 1});
  std::puts(check.message().c_str());
  if (!check.passed()) return 1;

  const halfturn::Fit fit = halfturn::sample(model, {.seed = 1});
  std::fputs(halfturn::to_text(fit, halfturn::summarize(fit)).c_str(), stdout);
}
