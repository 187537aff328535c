// Pilots of the candidate kernels.
#include "warmup/choice.hpp"

#include <algorithm>
#include <utility>

#include "halfturn/abilities.hpp"
#include "kernel/adjusted.hpp"

namespace halfturn {
namespace {

/// Runs up to `rounds` pilots, until the angle has settled.
void retune(Pilots& pilots, Adapted& adapted, int rounds) {
  const std::size_t length = pilots.length_for(pilot_draws);
  for (int round = 0; round < rounds && pilots.can_afford(length); ++round) {
    const double angle = adapted.tuning.angle;
    adapted.pilot = tune(pilots, adapted.tuning, length);
    if (adapted.tuning.angle < 1.25 * angle) break;
  }
}

Adapted try_method(Pilots& pilots, const Adapted& from, Method method) {
  Adapted trial{start_tuning(method, pilots, from.tuning.dynamics.step_size)};
  if (method != Method::mala) trial.tuning.dynamics.splitting = from.tuning.dynamics.splitting;
  if (from.pilot && from.tuning.method == Method::nuts) {
    // Curvature may vary here, and fixed steps have no other defence.
    if (method == Method::hmc) trial.tuning.target_accept = pilots.options.target_accept.value_or(0.9);
    // A NUTS trajectory spans about twice the useful angle.
    trial.tuning.angle =
        std::clamp(0.4 * from.pilot->steps * from.tuning.dynamics.step_size, trial.tuning.angle, 30.0);
  }
  // Not for NUTS, which would miss U-turns between such long steps.
  Dynamics& dynamics = trial.tuning.dynamics;
  if (method == Method::hmc && dynamics.splitting == Splitting::leapfrog &&
      pilots.ensemble.dimension() > many_dimensions) {
    dynamics.splitting = Splitting::three_stage;
    dynamics.step_size *= 1.5;
  }
  retune(pilots, trial, 3);
  return trial;
}

/// Smaller steps are what a user would try next, so warm-up tries them first.
void calm_divergences(Pilots& pilots, Adapted& adapted) {
  for (const double target : {0.9, 0.95}) {
    if (pilots.options.target_accept || !adapted.pilot || adapted.pilot->divergent == 0) return;
    adapted.tuning.target_accept = target;
    adapted.tuning.dynamics.step_size *= 0.75;
    retune(pilots, adapted, 1);
  }
}

/// The three-stage integrator is accurate up to its limit of stability, so the search for its step size often
/// passes that limit. A longer pilot at the final step size tells that from varying curvature.
bool is_stable(Pilots& pilots, const Adapted& hmc) {
  if (hmc.pilot->refined == 0) return true;
  const std::size_t length = pilots.length_for(2 * pilot_draws);
  if (hmc.tuning.dynamics.splitting != Splitting::three_stage || !pilots.can_afford(length)) return false;
  return pilots.run(HmcKernel(hmc.tuning.hmc()), length).refined == 0;
}

Adapted choose_hamiltonian(Pilots& pilots, Adapted adapted) {
  if (!adapted.pilot || pilots.ensemble.model().ability<HasHessian>() != nullptr) return adapted;
  const bool from_nuts = adapted.tuning.method == Method::nuts;
  const bool troubled = adapted.pilot->divergent > 0 || adapted.pilot->refined > (from_nuts ? 0.2 : 0) ||
                        adapted.pilot->mixing.time() > (from_nuts ? 8 : 4);
  if (from_nuts == troubled) return adapted;

  Adapted other = try_method(pilots, adapted, from_nuts ? Method::hmc : Method::nuts);
  if (!other.pilot) return adapted;
  Adapted& nuts = from_nuts ? adapted : other;
  Adapted& hmc = from_nuts ? other : adapted;
  // NUTS is the safer where curvature varies, so HMC has to be clearly cheaper.
  const bool hmc_wins = hmc.pilot->price() < 0.9 * nuts.pilot->price() && is_stable(pilots, hmc);
  // NUTS has run far longer, so its slowest parameter counts too. Antithetic moves raise the folded
  // correlation by themselves, so that says nothing if they carry every parameter across.
  const Mixing& seen = nuts.pilot->mixing;
  if (seen.linear > -0.1)
    hmc.least_correlation = std::min(std::max(seen.linear, 1.5 * (seen.folded - 0.2)), 0.6);
  return std::move(hmc_wins ? hmc : nuts);
}

Plan plan_fixed_length(Pilots& pilots, Adapted adapted) {
  const Tuning& tuning = adapted.tuning;
  std::optional<Pilot>& pilot = adapted.pilot;
  const HmcSettings settings = pilot ? economical_steps(pilots, tuning, *pilot) : tuning.hmc();
  const auto kernel = std::make_shared<HmcKernel>(settings);
  // Under its own Hessian, only a very skewed posterior needs so many steps. Its tails are slower than a
  // pilot shows.
  if (settings.steps > 12 && pilots.ensemble.model().ability<HasHessian>() != nullptr)
    adapted.least_correlation = 0.7;
  if (pilot && pilot->accept > 0.95 && pilot->mixing.time() < 1.6) return {kernel};
  if (pilot) {
    const std::size_t length = pilots.length_for(cheap_pilot_draws(pilots, pilot->work));
    if (pilots.can_afford(length)) pilot = pilots.run(*kernel, length);
    pilot->mixing.linear = std::max(pilot->mixing.linear, adapted.least_correlation);
  }
  return plan_thinning(pilots, kernel, pilot, tuning.method == Method::hmc ? 20 : 500);
}

}  // namespace

Plan plan_hamiltonian(Pilots& pilots, Adapted adapted, Method method) {
  if (method == Method::automatic) {
    adapted = choose_hamiltonian(pilots, std::move(adapted));
  } else if (method != adapted.tuning.method) {
    adapted = try_method(pilots, adapted, method);
  }
  const Method chosen = adapted.tuning.method;
  if (chosen != Method::nuts) return plan_fixed_length(pilots, std::move(adapted));
  calm_divergences(pilots, adapted);
  return plan_thinning(pilots, std::make_shared<NutsKernel>(adapted.tuning.nuts()), adapted.pilot, 8);
}

Plan plan_adjusted(Pilots& pilots, const Adapted& adapted) {
  Tuning escape = start_tuning(Method::hmc, pilots, adapted.tuning.dynamics.step_size);
  escape.angle = adapted.tuning.angle;
  const auto make_kernel = [&](double eta, int cells) {
    return std::make_shared<PbpsKernel>(
        PbpsSettings{.eta = eta,
                     .persistence = eta < 1 ? 0.3 : 0,
                     .remainder = {Eigen::VectorXd::Zero(pilots.ensemble.dimension())},
                     .bounces = std::make_shared<AdjustedBounces>(cells),
                     .escape_share = 0.1,
                     .escape = escape.hmc()});
  };
  const std::size_t length = pilots.length_for(pilot_draws);
  const double target = pilots.options.target_accept.value_or(0.82);
  const int most_cells = 1 << pilots.options.max_depth;
  int cells = std::min(2 * escape.hmc().steps, most_cells);
  auto best = make_kernel(0.5, cells);
  std::optional<Pilot> best_pilot;
  // A chain can stand still at full acceptance, so acceptance only sizes the cells: the price decides.
  for (double eta = 1; eta > 0.01 && pilots.can_afford(length);) {
    auto kernel = make_kernel(eta, cells);
    Pilot pilot = pilots.run(*kernel, length);
    if (pilot.accept < target && cells < most_cells) {
      cells = std::min(cells + 1 + cells / 2, most_cells);
      continue;
    }
    if (best_pilot && pilot.price() > best_pilot->price()) break;
    best = std::move(kernel);
    best_pilot = std::move(pilot);
    eta /= 2;
    cells = std::max(1, cells * 3 / 4);
  }
  // Where HMC needs several steps the tails are skewed, and a half-turn is slower there than a pilot shows.
  if (best_pilot && escape.hmc().steps > 1)
    best_pilot->mixing.linear = std::max(best_pilot->mixing.linear, 0.7);
  return plan_thinning(pilots, std::move(best), best_pilot, 200);
}

}  // namespace halfturn
