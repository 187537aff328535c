// A tilted potential with curvature bounds, and the watch that is kept on those bounds.
#pragma once

#include "halfturn/error.hpp"
#include "halfturn/schedules.hpp"
#include "halfturn/tilt.hpp"
#include "kernel/chain.hpp"

namespace halfturn {

/// The density is not as the papers assume. Unlike a model's own errors, warm-up may recover from this.
struct BrokenAssumption : SamplingError {
  using SamplingError::SamplingError;
};

/// Throws InputError unless 0 < alpha <= beta < infinity.
void validate(const Curvature& curvature);

/// V + b |x - u|^2 / 2.
struct Potential {
  Curvature untilted;  ///< Of V.
  Tilt tilt;

  Curvature curvature() const {
    return {untilted.alpha + tilt.precision, untilted.beta + tilt.precision, untilted.alpha_promised,
            untilted.beta_promised};
  }

  /// Turns the gradient of V at x into this potential's.
  template <class Point, class Gradient>
  void add_tilt(const Point& x, Gradient&& gradient) const {
    if (tilt.precision > 0) gradient += tilt.precision * (x - view(std::span(tilt.center)));
  }
};

/// A point, with the gradient of the untilted V there.
struct Probe {
  Vector x;
  Vector gradient;
};

/// Throws BrokenAssumption if the gradient is not finite, for these algorithms cannot reject a point.
Task<Probe> probe(Chain& chain, Vector x);

[[noreturn]] void throw_not_finite();

/// What two gradients tell of the Hessian between their points.
struct Secant {
  template <class Point, class Gradient>
  Secant(const Point& x0, const Gradient& gradient0, const Point& x1, const Gradient& gradient1)
      : squared_step((x1 - x0).squaredNorm()),
        squared_change((gradient1 - gradient0).squaredNorm()),
        product((x1 - x0).dot(gradient1 - gradient0)),
        rounding(1e-5 * gradient0.norm()) {}
  Secant(const Probe& from, const Probe& to) : Secant(from.x, from.gradient, to.x, to.gradient) {}

  double squared_step;
  double squared_change;
  double product;
  double rounding;  ///< How wrong the change may be, were the model to work in single precision.
};

/// Holds a secant against the bounds: a broken promise throws BrokenAssumption, a wrong estimate is counted.
void audit(const Secant& secant, const Curvature& bounds, Counts& counts);

/// The same for curvatures known to reach down to `least` and up to `most`.
void audit(double least, double most, const Curvature& bounds, Counts& counts);

/// Gradient descent on the potential, to a point where its gradient's squared norm is at most `goal`.
Task<Probe> descend(Chain& chain, const Potential& potential, Vector start, double goal);

/// The start that the phases are analysed from: the squared norm is at most (alpha + b) d.
Task<Probe> descend(Chain& chain, const Potential& potential, Vector start);

}  // namespace halfturn
