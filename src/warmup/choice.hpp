// Picks the exact kernel and its settings, by effective draws per unit of counted work.
#pragma once

#include "kernel/pbps.hpp"
#include "warmup/adaptation.hpp"
#include "warmup/economy.hpp"

namespace halfturn {

/// Tunes `method` (hmc, mala or nuts), or for `automatic` the better of HMC and NUTS.
Plan plan_hamiltonian(Pilots& pilots, Adapted adapted, Method method);

/// Tunes proximal BPS with `adjusted` events.
Plan plan_adjusted(Pilots& pilots, const Adapted& adapted);

}  // namespace halfturn
