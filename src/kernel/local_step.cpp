// Tries ever finer pieces, then checks that no coarser ones would serve on the way back.
#include "kernel/local_step.hpp"

#include <utility>

#include "kernel/hmc.hpp"

namespace halfturn {

Task<LocalStep> take_local_step(Chain& chain, PhasePoint& z, const Dynamics& dynamics, double size,
                                const Refinement& refinement) {
  const auto integrator = [&](double whole, int halvings) {
    return Integrator(dynamics.splitting, std::ldexp(whole, -halvings), dynamics.clip);
  };
  const auto is_close = [&](const PhasePoint& one, const PhasePoint& other) {
    return std::abs(one.energy() - other.energy()) <= refinement.tolerance;
  };
  const double gradients_before = chain.counts.gradients;
  LocalStep step;
  PhasePoint end;
  for (;; ++step.halvings) {
    end = z;
    step.finite = co_await integrate(chain, end, integrator(size, step.halvings), 1 << step.halvings);
    if ((step.finite && is_close(z, end)) || step.halvings == refinement.most_halvings) break;
  }
  for (int halvings = step.halvings - 1; halvings >= 0 && step.finite && step.reversible; --halvings) {
    z = end;
    const bool finite = co_await integrate(chain, z, integrator(-size, halvings), 1 << halvings);
    step.reversible = !(finite && is_close(z, end));
  }
  z = std::move(end);
  step.evaluations = static_cast<int>(std::lround(chain.counts.gradients - gradients_before));
  co_return step;
}

}  // namespace halfturn
