// The half-turn's flow and reflection, which every way of finding its bounces shares.
#pragma once

#include <cmath>

#include "base/vector.hpp"
#include "kernel/integrator.hpp"

namespace halfturn {

/// A particle circling `center`: x = center + scale * offset, and (offset, momentum) turns at unit speed.
struct Arc {
  Arc(Vector center_, double scale_, const Vector& x, Vector momentum_)
      : center(std::move(center_)),
        scale(scale_),
        offset((x - center) / scale),
        momentum(std::move(momentum_)) {}

  void flow(double time) { rotate(offset, momentum, std::cos(time), std::sin(time)); }

  /// Reflects the momentum in the plane normal to `normal`; nothing if that is 0.
  void bounce(const Vector& normal) {
    const double squared_length = normal.squaredNorm();
    if (squared_length > 0) momentum -= (2 * momentum.dot(normal) / squared_length) * normal;
  }

  /// The bounce rate for the field `h`, before its negative part is dropped.
  double signed_rate(const Vector& h) const { return scale * momentum.dot(h); }

  Vector position() const { return center + scale * offset; }
  /// rho, which neither flow nor bounce changes.
  double radius() const { return std::sqrt(offset.squaredNorm() + momentum.squaredNorm()); }

  Vector center;
  double scale;
  Vector offset;
  Vector momentum;
};

/// What the flow leaves to the bounces: U(x) = V(x) - <g0, x>, less |x|^2 / 2 where the flow has taken that
/// in. Its gradient is the field h.
struct Remainder {
  Vector g0;  ///< It must not depend on x, given y.
  bool without_gaussian = true;

  /// Turns the gradient of V at x into h(x).
  void to_field(const Vector& x, Vector& gradient) const {
    gradient -= g0 + (without_gaussian ? 1.0 : 0.0) * x;
  }
  double value(const Vector& x, double potential) const {
    return potential - g0.dot(x) - (without_gaussian ? 0.5 * x.squaredNorm() : 0);
  }

  /// The arc through x for the restricted Gaussian oracle at y, with a fresh momentum.
  Arc launch(const Vector& x, const Vector& y, double eta, Random& random) const {
    const double variance = without_gaussian ? eta / (1 + eta) : eta;
    return {variance / eta * y - variance * g0, std::sqrt(variance), x, standard_normal(x.size(), random)};
  }
};

}  // namespace halfturn
