// How much work to put into each kept draw, so that the whole job gives most effective draws a second.
#pragma once

#include "warmup/plan.hpp"
#include "warmup/tuning.hpp"

namespace halfturn {

/// The tuned HMC with as many steps as pay for themselves. `pilot` is the tuning's last.
HmcSettings economical_steps(const Pilots& pilots, const Tuning& tuning, const Pilot& pilot);

/// The draws of a pilot that costs a small share of the job, given the work of one transition.
std::size_t cheap_pilot_draws(const Pilots& pilots, double work);

/// Takes as many transitions for each kept draw as pay, and enough to make the draws worth keeping, up to
/// `most`. `pilot` is a run of this kernel, if there is one.
Plan plan_thinning(Pilots& pilots, std::shared_ptr<const Kernel> kernel, const std::optional<Pilot>& pilot,
                   std::size_t most);

}  // namespace halfturn
