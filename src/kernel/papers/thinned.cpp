// Proposes bounce times under an envelope of the rate, and keeps each with probability rate / envelope.
#include "kernel/papers/thinned.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "halfturn/error.hpp"
#include "kernel/papers/review.hpp"

namespace halfturn {
namespace {

/// The rate start + slope * t at a time t after the last candidate, held within [0, ceiling].
struct Envelope {
  double at(double time) const { return std::clamp(start + slope * time, 0.0, ceiling); }

  /// When its integral reaches `mass`.
  double wait(double mass) const {
    if (start >= ceiling) return mass / ceiling;
    const double low = std::max(start, 0.0);
    const double ramp = (ceiling - low) * (ceiling + low) / (2 * slope);
    if (mass <= ramp) return (std::sqrt(low * low + 2 * slope * mass) - start) / slope;
    return (ceiling - start) / slope + (mass - ramp) / ceiling;
  }

  double ceiling = 0;
  double start = ceiling;
  double slope = 0;
};

Vector field_at(const Probe& point, const Remainder& remainder) {
  Vector field = point.gradient;
  remainder.to_field(point.x, field);
  return field;
}

/// Of the field h. Once the flow has taken the identity from the Hessian, either bound may be the far one.
double lipschitz_constant(const Curvature& curvature, const Remainder& remainder) {
  const double taken = remainder.without_gaussian ? 1 : 0;
  return std::max(curvature.beta - taken, taken - curvature.alpha);
}

void note_excess(const Thinning& thinning, Counts& counts) {
  if (thinning.events == Events::bound && thinning.curvature.beta_promised) {
    throw BrokenAssumption(
        "A thinning ratio is above 1: the bounce rate passed the bound that 'alpha' and 'beta' give it. Give "
        "wider bounds, or use 'adjusted' events, which need none.");
  }
  ++counts.caps;
}

}  // namespace

Task<Info> thinned_half_turn(Chain& chain, Arc& arc, const Remainder& remainder, const Probe& reference,
                             const Thinning& thinning, const BounceObserver* observer) {
  const bool bounded = thinning.events == Events::bound;
  const double lipschitz = lipschitz_constant(thinning.curvature, remainder);
  // s rho bounds the speed, and the distance from the center. The ceiling is the paper's (A.1) if h(r) = 0.
  const double reach = arc.scale * arc.radius();
  Envelope envelope{thinning.cap};
  if (bounded) {
    const double distance = reach + (arc.center - reference.x).norm();
    envelope = {reach * (field_at(reference, remainder).norm() + lipschitz * distance)};
  }
  Info info{.accept = 1};
  double left = std::numbers::pi;
  double wait = envelope.wait(chain.random.exponential());
  while (wait < left) {
    arc.flow(wait);
    left -= wait;
    ++info.steps;
    const Probe here = co_await probe(chain, arc.position());
    audit(Secant(reference, here), thinning.curvature, chain.counts);
    const Vector field = field_at(here, remainder);
    const double rate = arc.signed_rate(field);
    if (rate > envelope.at(wait) + 1e-6 * envelope.ceiling + 1e-9) note_excess(thinning, chain.counts);
    const bool bounces = chain.random.uniform() * envelope.at(wait) < rate;
    if (bounces) {
      arc.bounce(field);
      ++chain.counts.bounces;
      if (observer != nullptr) (*observer)(std::numbers::pi - left, arc);
    }
    // The rate is known here, and can rise only as fast as p turns and h changes.
    if (bounded)
      envelope = {envelope.ceiling, bounces ? -rate : rate, reach * (field.norm() + lipschitz * reach)};
    wait = envelope.wait(chain.random.exponential());
  }
  arc.flow(left);
  chain.counts.candidates += info.steps;
  chain.state.x = arc.position();
  chain.state.potential = NAN;
  chain.state.has_kick = false;
  co_return info;
}

void ThinnedBounces::describe(RunRecord& record) const {
  record.events = thinning_.events;
  record.has_log_density = false;
  describe_curvature(thinning_.curvature, record);
  if (thinning_.events == Events::capped) {
    record.settings["cap"] = thinning_.cap;
    describe_approximation(epsilon_, record);
  }
}

void ThinnedBounces::review(RunRecord& record) const {
  if (thinning_.events == Events::capped) review_approximation(epsilon_, record);
}

}  // namespace halfturn
