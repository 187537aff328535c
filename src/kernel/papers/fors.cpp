// Proposes from the tilt with V linearised, and accepts by a Poisson product of path estimates.
#include "kernel/papers/fors.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace halfturn {
namespace {

/// B: estimates are clipped to [-B, B].
constexpr double estimate_limit = 1;

/// True with probability exp(E W - B), where E W is, up to a constant, what the linearisation at `anchor`
/// misses of -V at the proposal mean + offset.
Task<bool> accepts(Chain& chain, const Potential& potential, const Probe& anchor, const Vector& mean,
                   const Vector& offset) {
  constexpr double quarter_turn = std::numbers::pi / 2;
  const double spread = 1 / std::sqrt(potential.tilt.precision);
  Random& random = chain.random;
  // A unit-rate clock ticks Poisson(2B) times before 2B.
  double clock = random.exponential();
  while (clock < 2 * estimate_limit) {
    const double angle = random.uniform(0, quarter_turn);
    const double sine = std::sin(angle);
    const double cosine = std::cos(angle);
    const Vector noise = standard_normal(offset.size(), random);
    const Probe between = co_await probe(chain, mean + sine * offset + cosine * spread * noise);
    audit(Secant(anchor, between), potential.untilted, chain.counts);
    const double estimate =
        quarter_turn * (cosine * offset - sine * spread * noise).dot(anchor.gradient - between.gradient);
    ++chain.counts.estimates;
    chain.counts.clips += std::abs(estimate) > estimate_limit ? 1 : 0;
    if (random.uniform(-estimate_limit, estimate_limit) > estimate) co_return false;
    clock += random.exponential();
  }
  co_return true;
}

}  // namespace

Task<Vector> fors_draw(Chain& chain, const Potential& potential, Vector start) {
  const double precision = potential.tilt.precision;
  const double goal = precision * static_cast<double>(chain.dimension());
  const Probe anchor = co_await descend(chain, potential, std::move(start), goal);
  const Vector mean = view(std::span(potential.tilt.center)) - anchor.gradient / precision;
  while (true) {
    Vector offset = standard_normal(mean.size(), chain.random);
    offset /= std::sqrt(precision);
    const bool accepted = co_await accepts(chain, potential, anchor, mean, offset);
    if (accepted) co_return Vector(mean + offset);
  }
}

}  // namespace halfturn
