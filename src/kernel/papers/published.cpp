// One step: reflect y through x, draw r given y, then take r or a half-turn around it.
#include "kernel/papers/published.hpp"

#include <numbers>
#include <utility>

#include "kernel/papers/fors.hpp"
#include "kernel/papers/review.hpp"
#include "kernel/pbps.hpp"

namespace halfturn {

Task<Vector> draw_reference_point(Chain& chain, const Curvature& curvature, double eta) {
  const Potential oracle{curvature, Tilt{}.observe(chain.state.y.span(), eta)};
  co_return co_await fors_draw(chain, oracle, chain.state.y);
}

Task<Info> half_turn_around(Chain& chain, const Curvature& curvature, const ChainSchedule& schedule,
                            Vector reference, const BounceObserver* observer) {
  const Probe anchor = co_await probe(chain, std::move(reference));
  const Remainder remainder{.g0 = anchor.gradient, .without_gaussian = false};
  const Thinning thinning{schedule.events, curvature, schedule.cap};
  Arc arc = remainder.launch(chain.state.x, chain.state.y, schedule.eta, chain.random);
  if (observer != nullptr) (*observer)(0, arc);
  const Info info = co_await thinned_half_turn(chain, arc, remainder, anchor, thinning, observer);
  if (observer != nullptr) (*observer)(std::numbers::pi, arc);
  co_return info;
}

Task<Info> PublishedKernel::step(Chain& chain) const {
  refresh_auxiliary(chain, schedule_.eta, 1);
  Vector reference = co_await draw_reference_point(chain, curvature_, schedule_.eta);
  if (chain.random.uniform() >= schedule_.resampling) {
    co_return co_await half_turn_around(chain, curvature_, schedule_, std::move(reference));
  }
  chain.state.x = std::move(reference);
  chain.state.potential = NAN;
  chain.state.has_kick = false;
  co_return Info{.accept = 1};
}

void PublishedKernel::describe(RunRecord& record) const {
  record.method = Method::published;
  record.events = schedule_.events;
  record.settings = {{"eta", schedule_.eta}, {"resampling", schedule_.resampling}};
  if (schedule_.events == Events::capped) record.settings["cap"] = schedule_.cap;
  describe_curvature(curvature_, record);
  describe_approximation(epsilon_, record);
}

void PublishedKernel::review(RunRecord& record) const { review_approximation(epsilon_, record); }

}  // namespace halfturn
