// The accept rule that every Metropolis kernel shares.
#pragma once

#include <cmath>

#include "halfturn/random.hpp"

namespace halfturn {

struct Verdict {
  bool accepted = false;
  double probability = 0;
};

/// min(1, exp(energy_drop)), and 0 for NaN.
inline double accept_probability(double energy_drop) {
  if (energy_drop >= 0) return 1;
  return energy_drop < 0 ? std::exp(energy_drop) : 0;
}

/// Decides on a move z -> Psi(z) by a volume-preserving involution, given H(z) - H(Psi(z)).
inline Verdict metropolis(double energy_drop, Random& random) {
  const double probability = accept_probability(energy_drop);
  return {random.uniform() < probability, probability};
}

}  // namespace halfturn
