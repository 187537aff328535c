// Lanczos iteration for the bound, and phases whose bias later kernels remove.
#include "warmup/papers/explore.hpp"

#include <cmath>
#include <utility>

#include "kernel/papers/picard.hpp"
#include "kernel/papers/schedules.hpp"
#include "warmup/papers/curvature.hpp"

namespace halfturn {

std::vector<double> local_stiffness(Ensemble& ensemble) {
  std::vector<double> betas(ensemble.chains().size());
  ensemble.run([&](Chain& chain) -> Task<> {
    chain.next_iteration();
    const Extremes extremes = co_await extreme_curvatures(chain, chain.state.x, 8);
    betas[chain.index] = std::fmax(1, 1.5 * extremes.most);
  });
  return betas;
}

Task<> explore(Chain& chain, double beta, double time) {
  const PicardSchedule schedule = picard_schedule_for_step(largest_picard_step, chain.dimension(), time);
  const Potential potential{Curvature{beta, beta, false, false}};
  Vector x = co_await smoothed_draw(chain, potential, schedule, chain.state.x);
  Probe end = co_await probe(chain, std::move(x));
  chain.state.forget();
  chain.state.x = std::move(end.x);
  chain.state.kick = std::move(end.gradient);
  chain.state.has_kick = true;
}

}  // namespace halfturn
