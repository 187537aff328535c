// An integrator step that is split where curvature is high (WALNUTS; Bou-Rabee et al., arXiv:2506.18746).
#pragma once

#include "kernel/chain.hpp"
#include "kernel/integrator.hpp"

namespace halfturn {

/// A step is taken in the fewest pieces, among 1, 2, ... 2^most_halvings, that change the energy by at most
/// `tolerance`; if none does, in the most.
struct Refinement {
  int most_halvings = 4;
  /// Wide, so that only a step near the limit of stability pays for a second try.
  double tolerance = 2;
};

struct LocalStep {
  bool finite = true;      ///< False if the step met a point that the model rejects.
  bool reversible = true;  ///< Whether the step back would be split alike. If not, it must not be used.
  int halvings = 0;
  int evaluations = 0;
};

/// Moves `z` by `size`, which is negative for a step back in time.
Task<LocalStep> take_local_step(Chain& chain, PhasePoint& z, const Dynamics& dynamics, double size,
                                const Refinement& refinement);

}  // namespace halfturn
