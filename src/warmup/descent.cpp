// L-BFGS and Newton's method over one line search, and curvature by differences.
#include "warmup/descent.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/linear_algebra.hpp"
#include "base/secants.hpp"
#include "halfturn/abilities.hpp"
#include "kernel/tape.hpp"

namespace halfturn {
namespace {

/// V at x, with its gradient. `point` is where a search stands.
Task<double> evaluate(Chain& chain, const Descent& point, const Vector& x, Vector& gradient) {
  if (point.has_value) co_return co_await chain.value_and_gradient(x, gradient);
  co_await chain.gradient(x, gradient);
  co_return std::isnan(point.potential) ? 0
                                        : point.potential + (point.gradient + gradient).dot(x - point.x) / 2;
}

void add_step(Secants<Vector>& secants, Vector step, Vector change) {
  const double curvature = step.dot(change);
  if (curvature > 1e-12 * step.norm() * change.norm())
    secants.add(std::move(step), std::move(change), curvature);
}

Vector find_direction(Secants<Vector>& secants, const Vector& gradient) {
  if (secants.empty()) return -gradient / std::max(1.0, gradient.norm());
  return secants.apply(-gradient);
}

Matrix own_hessian(const Ensemble& ensemble, Chain& chain, const HasHessian& model, const Vector& x) {
  Matrix hessian(x.size(), x.size());
  const Vector position = ensemble.reference().to_model(x);
  const auto compute = [&] { model.hessian(position.span(), span_of(hessian), ensemble.executor()); };
  if (chain.tape != nullptr) {
    chain.tape->compute(position.span(), span_of(hessian), compute);
  } else {
    compute();
  }
  chain.counts.gradients += model.hessian_cost();
  chain.counts.work += model.hessian_cost() * ensemble.cost(Want::gradient);
  return ensemble.reference().whiten_hessian(hessian);
}

}  // namespace

Task<bool> line_search(Chain& chain, Descent& point, const Vector& direction, bool wolfe) {
  const Vector origin = point.x;
  const double height = point.potential;
  const double slope = point.gradient.dot(direction);
  Vector gradient(chain.dimension());
  bool moved = false;
  double length = 1;
  for (int trial = 0; trial < 30 && slope < 0; ++trial) {
    Vector x = origin + length * direction;
    const double potential = co_await evaluate(chain, point, x, gradient);
    if (potential <= height + 1e-4 * length * slope && potential < point.potential && gradient.allFinite()) {
      point.x = std::move(x);
      point.potential = potential;
      point.gradient = gradient;
      moved = true;
      if (!wolfe || gradient.dot(direction) > 0.9 * slope) break;
      length *= 4;
    } else {
      if (moved) break;
      const double parabola = -0.5 * slope * length / (potential - height - slope * length);
      length *= parabola > 0.1 ? std::min(parabola, 0.5) : 0.1;
    }
  }
  co_return moved;
}

Task<Path> descend_lbfgs(Chain& chain, Vector start, Vector scales, bool has_value) {
  Descent point{.x = std::move(start), .gradient = Vector(chain.dimension()), .has_value = has_value};
  point.potential = co_await evaluate(chain, point, point.x, point.gradient);
  if (!std::isfinite(point.potential) || !point.gradient.allFinite()) co_return Path{point};
  const double budget =
      chain.counts.gradients + 200 + 4 * static_cast<double>(std::min<Index>(chain.dimension(), 100));
  Secants<Vector> secants(std::clamp<Index>(20000 / chain.dimension(), 8, 60));
  int idle_steps = 0;
  Path path;
  for (int step = 0, next_kept = 0; chain.counts.gradients < budget && !point.converged; ++step) {
    const Descent last = point;
    if (step == next_kept) {
      path.push_back(point);
      next_kept += 2 + step / 2;
    }
    const Vector direction =
        scales.cwiseProduct(find_direction(secants, scales.cwiseProduct(point.gradient)));
    const double promised = -point.gradient.dot(direction);
    const bool moved = co_await line_search(chain, point, direction, true);
    // A hundredth of a unit of log density is nothing to a sampler.
    idle_steps = last.potential - point.potential < 0.003 ? idle_steps + 1 : 0;
    point.converged = idle_steps == 4 || (!moved && promised < 0.003);
    if (!moved) break;
    add_step(secants, (scales.array() > 0).select((point.x - last.x).cwiseQuotient(scales), 0),
             scales.cwiseProduct(point.gradient - last.gradient));
  }
  path.push_back(std::move(point));
  co_return path;
}

Task<Matrix> descend_newton(const Ensemble& ensemble, Chain& chain, Descent& point, int most_iterations) {
  const auto* model = ensemble.model().ability<HasHessian>();
  point.gradient = Vector(chain.dimension());
  point.has_value = ensemble.model().traits().has_value;
  point.potential = co_await evaluate(chain, point, point.x, point.gradient);
  point.converged = false;
  Matrix hessian;
  for (int iteration = 0; iteration < most_iterations && !point.converged; ++iteration) {
    if (model != nullptr) {
      hessian = own_hessian(ensemble, chain, *model, point.x);
    } else {
      hessian = co_await hessian_by_differences(chain, point.x);
    }
    const std::optional<InverseFactor> inverse = invert_hessian(hessian);
    if (!inverse) co_return Matrix();
    const Vector whitened = inverse->factor.transpose() * point.gradient;
    const Vector direction = -inverse->factor * whitened;
    point.converged = whitened.squaredNorm() < 0.02;
    if (whitened.squaredNorm() < 1e-8) break;
    const bool moved = co_await line_search(chain, point, direction, false);
    if (!moved) break;
  }
  co_return hessian;
}

Task<Matrix> hessian_by_differences(Chain& chain, const Vector& x, Vector scales) {
  constexpr double step = 1e-3;
  const Index size = x.size();
  if (scales.size() == 0) scales = Eigen::VectorXd::Ones(size);
  Matrix points = x.replicate(1, 2 * size);
  points.leftCols(size).diagonal() += step * scales;
  points.rightCols(size).diagonal() -= step * scales;
  Matrix gradients(size, 2 * size);
  co_await chain.gradients(2 * size, points.data(), gradients.data());
  const Matrix slopes =
      scales.asDiagonal() * (gradients.leftCols(size) - gradients.rightCols(size)) / (2 * step);
  co_return (slopes + slopes.transpose()) / 2;
}

Task<Vector> equilibrate(Chain& chain, const Vector& x) {
  constexpr double step = 1e-3;
  constexpr Index probes = 5;
  Vector scales = Eigen::VectorXd::Ones(x.size());
  Vector base(x.size());
  co_await chain.gradient(x, base);
  Matrix points(x.size(), probes);
  Matrix gradients(x.size(), probes);
  for (int pass = 0; pass < 4; ++pass) {
    for (double& sign : span_of(points)) sign = chain.random.uniform() < 0.5 ? -step : step;
    points = (scales.asDiagonal() * points).colwise() + x;
    co_await chain.gradients(probes, points.data(), gradients.data());
    const Vector lengths =
        (gradients.colwise() - base).rowwise().norm().cwiseProduct(scales) / (step * std::sqrt(probes));
    for (Index i = 0; i < x.size(); ++i) {
      if (std::isnan(lengths[i])) scales[i] /= 10;
      if (lengths[i] > 0) scales[i] /= std::clamp(std::sqrt(lengths[i]), 1e-3, 1e4);
    }
  }
  co_return scales;
}

}  // namespace halfturn
