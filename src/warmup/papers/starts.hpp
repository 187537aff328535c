// The papers' two ways of bringing chains to the posterior without an accept step.
#pragma once

#include "halfturn/schedules.hpp"
#include "warmup/first_guess.hpp"
#include "warmup/pilot.hpp"

namespace halfturn {

/// Moves the chain by `start`, which is Start::sphmc or Start::recursive.
Task<> take_start(Chain& chain, Start start, const Curvature& curvature);

/// Takes the start that the options name ahead of an exact method's warm-up: for `automatic`, a few Picard
/// phases if they will arrive sooner than that method. Where estimated bounds fail a chain, it stays where it
/// was.
void start_chains(Pilots& pilots, const FirstGuess& guess);

}  // namespace halfturn
