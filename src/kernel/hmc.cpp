// Involutive Metropolis with an integrator as the involution.
#include "kernel/hmc.hpp"

#include <utility>

#include "kernel/metropolis.hpp"

namespace halfturn {

Task<bool> integrate(Chain& chain, PhasePoint& z, Integrator integrator, int steps) {
  const std::span stages = integrator.stages();
  const Stage last = stages.back();
  if (!integrator.kick(z, last.kick / 2)) co_return false;
  for (int step = 1; step <= steps; ++step) {
    for (const Stage& stage : stages.first(stages.size() - (step == steps ? 1 : 0))) {
      integrator.drift(z, stage.drift);
      co_await chain.kick(z.x, z.kick);
      if (!integrator.kick(z, stage.kick)) co_return false;
    }
  }
  integrator.drift(z, last.drift);
  z.potential = co_await chain.value_and_kick(z.x, z.kick);
  co_return std::isfinite(z.potential) && integrator.kick(z, last.kick / 2);
}

Task<bool> flip_trajectory(Chain& chain, PhasePoint& z, const Integrator& integrator, int steps) {
  const bool arrived = co_await integrate(chain, z, integrator, steps);
  z.p = -z.p;
  co_return arrived;
}

Task<Info> hmc_step(Chain& chain, const HmcSettings& settings) {
  co_await chain.complete_state();
  ChainState& state = chain.state;
  const Dynamics& dynamics = settings.dynamics;
  const int pieces = chain.random.uniform() < settings.careful_share ? 3 : 1;
  const auto stages = static_cast<int>(stages_of(dynamics.splitting).size());
  const int steps = pieces * ((settings.steps + stages - 1) / stages);
  const double step_size = dynamics.draw_step_size(chain.random) / (1.0 * steps * stages / settings.steps);
  const Integrator integrator(dynamics.splitting, step_size, dynamics.clip);

  const Vector momentum = standard_normal(chain.dimension(), chain.random);
  PhasePoint z{state.x, momentum, state.kick, state.potential};
  const double energy = z.energy();
  const bool arrived = co_await flip_trajectory(chain, z, integrator, steps);
  const double energy_drop = arrived ? energy - z.energy() : NAN;
  const Verdict verdict = metropolis(energy_drop, chain.random);
  const bool blew_up = !(energy_drop > -divergent_error);
  bool divergent = blew_up;
  if (blew_up && pieces == 1 && settings.careful_share > 0) {
    // The move is rejected either way. If half steps get through, careful trajectories do reach this region.
    z = {state.x, momentum, state.kick, state.potential};
    const bool retraced =
        co_await integrate(chain, z, {dynamics.splitting, step_size / 2, dynamics.clip}, 2 * steps);
    divergent = !(retraced && z.energy() - energy < divergent_error);
  }
  chain.counts.rejected_points += arrived ? 0 : 1;
  chain.counts.divergences += divergent ? 1 : 0;

  state.has_y = false;
  if (verdict.accepted) {
    state.x = std::move(z.x);
    state.kick = std::move(z.kick);
    state.potential = z.potential;
  }
  co_return Info{.accept = verdict.probability,
                 .step_size = step_size,
                 .steps = steps * stages,
                 .divergent = divergent,
                 .refined = blew_up,
                 .energy = verdict.accepted ? energy - energy_drop : energy,
                 .divergence_cleared = blew_up && !divergent};
}

void HmcKernel::describe(RunRecord& record) const {
  const Splitting splitting = settings_.dynamics.splitting;
  record.method = splitting == Splitting::leapfrog && settings_.steps == 1 ? Method::mala : Method::hmc;
  record.settings = {{"step_size", settings_.dynamics.step_size},
                     {"steps", settings_.steps},
                     {"rotation", splitting == Splitting::rotation},
                     {"stages", stages_of(splitting).size()}};
}

}  // namespace halfturn
