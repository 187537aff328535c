// Checks of the papers' assumptions, and gradient descent.
#include "kernel/papers/potential.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "halfturn/error.hpp"

namespace halfturn {

void validate(const Curvature& curvature) {
  if (!(curvature.alpha > 0 && curvature.alpha <= curvature.beta && std::isfinite(curvature.condition()))) {
    throw InputError("Curvature bounds must be finite, with 0 < alpha <= beta.");
  }
}

void throw_not_finite() {
  throw BrokenAssumption(
      "The gradient is not finite at a point that the sampler reached. This algorithm has no accept step, "
      "and needs a smooth density on all of space: transform any bounded parameters, or use the default "
      "method.");
}

Task<Probe> probe(Chain& chain, Vector x) {
  Vector gradient(x.size());
  co_await chain.gradient(x, gradient);
  if (!std::isfinite(gradient.squaredNorm())) throw_not_finite();
  co_return Probe{std::move(x), std::move(gradient)};
}

void audit(double least, double most, const Curvature& bounds, Counts& counts) {
  const bool too_steep = most > bounds.beta;
  const bool too_flat = least < bounds.alpha;
  if (too_steep && bounds.beta_promised) {
    throw BrokenAssumption(
        fmt::format("The curvature of minus the log density reaches {:.4g} times 'beta', which was given as "
                    "its upper bound. Give a larger 'beta', or none.",
                    most / bounds.beta));
  }
  if (too_flat && bounds.alpha_promised && least < 0) {
    throw BrokenAssumption(
        "Minus the log density is not convex: its curvature is negative in places, below the lower bound "
        "that was given. Leave out 'alpha' and 'beta', or use the default method, which needs no convexity.");
  }
  if (too_flat && bounds.alpha_promised) {
    throw BrokenAssumption(
        fmt::format("The curvature of minus the log density falls to {:.4g} times 'alpha', which was given "
                    "as its lower bound. Give a smaller 'alpha', or none.",
                    least / bounds.alpha));
  }
  counts.violations += too_steep || too_flat ? 1 : 0;
  counts.concavities += too_flat && least < 0 ? 1 : 0;
}

void audit(const Secant& secant, const Curvature& bounds, Counts& counts) {
  if (!std::isfinite(secant.squared_change)) throw_not_finite();
  if (secant.squared_step == 0) return;
  const double step = std::sqrt(secant.squared_step);
  const double change = std::sqrt(secant.squared_change);
  const double slack = (secant.rounding + 1e-5 * change) / step;
  audit(secant.product / secant.squared_step + slack, change / step - slack, bounds, counts);
}

Task<Probe> descend(Chain& chain, const Potential& potential, Vector start, double goal) {
  const Curvature curvature = potential.curvature();
  Probe here = co_await probe(chain, std::move(start));
  double stiffness = curvature.beta;
  double most_steps = 0;
  for (std::uint64_t steps = 0;; ++steps) {
    Vector slope = here.gradient;
    potential.add_tilt(here.x, slope);
    const double excess = slope.squaredNorm() / goal;
    if (excess <= 1) co_return here;
    // Under the bounds, every kappa steps shrink the squared gradient by a factor of e^2 or more.
    if (steps == 0) most_steps = 1000 + 20 * curvature.condition() * std::log(excess);
    if (!(static_cast<double>(steps) < most_steps)) break;
    Probe next = co_await probe(chain, here.x - slope / stiffness);
    const Secant secant(here, next);
    audit(secant, potential.untilted, chain.counts);
    // An estimated beta may be too low out here, and a step past the minimum could then grow without end.
    const double met = potential.tilt.precision + secant.product / secant.squared_step;
    if (met > 1.5 * stiffness) {
      stiffness *= 2;
    } else {
      stiffness = std::max(curvature.beta, 0.9 * stiffness);
      here = std::move(next);
    }
  }
  throw BrokenAssumption(
      "Gradient descent did not reach a mode, so minus the log density is not strongly convex, and the "
      "density may be improper. Check that every parameter has a proper prior, or use the default method.");
}

Task<Probe> descend(Chain& chain, const Potential& potential, Vector start) {
  const double goal = potential.curvature().alpha * static_cast<double>(chain.dimension());
  return descend(chain, potential, std::move(start), goal);
}

}  // namespace halfturn
