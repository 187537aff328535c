// Doubles a trajectory until it turns back, and draws one of its points by weight.
#include "kernel/nuts.hpp"

#include <algorithm>
#include <utility>

#include "kernel/metropolis.hpp"

namespace halfturn {
namespace {

/// A stretch of trajectory, with its ends in the order in which it grew.
struct Stretch {
  Vector first_momentum;
  Vector last_momentum;
  Vector momentum_sum;
  double log_weight = 0;
  PhasePoint choice;

  static Stretch of(const PhasePoint& z, double log_weight) { return {z.p, z.p, z.p, log_weight, z}; }
};

bool keeps_heading(const Vector& one_end, const Vector& other_end, const auto& momentum_sum) {
  return one_end.dot(momentum_sum) > 0 && other_end.dot(momentum_sum) > 0;
}

double log_sum_exp(double a, double b) { return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b))); }

/// Appends `next` but for its choice. Returns false if the whole turns back, or either part does with the
/// nearest point of the other: those two checks catch a trajectory that has gone full circle.
bool append(Stretch& stretch, Stretch& next) {
  const bool parts_go_on =
      keeps_heading(stretch.first_momentum, next.first_momentum,
                    stretch.momentum_sum + next.first_momentum) &&
      keeps_heading(stretch.last_momentum, next.last_momentum, next.momentum_sum + stretch.last_momentum);
  stretch.momentum_sum += next.momentum_sum;
  stretch.last_momentum = std::move(next.last_momentum);
  stretch.log_weight = log_sum_exp(stretch.log_weight, next.log_weight);
  return parts_go_on && keeps_heading(stretch.first_momentum, stretch.last_momentum, stretch.momentum_sum);
}

struct Builder {
  /// Grows 2^depth points onward from `edge`. Returns false if they diverge, cannot be retraced, or turn back
  /// among themselves.
  Task<bool> grow(PhasePoint& edge, double step_size, int depth, Stretch& stretch) {
    if (depth == 0) co_return co_await advance(edge, step_size, stretch);
    const bool first_half = co_await grow(edge, step_size, depth - 1, stretch);
    if (!first_half) co_return false;
    Stretch next;
    const bool second_half = co_await grow(edge, step_size, depth - 1, next);
    if (!second_half || !append(stretch, next)) co_return false;
    if (metropolis(next.log_weight - stretch.log_weight, chain.random).accepted) {
      stretch.choice = std::move(next.choice);
    }
    co_return true;
  }

  Task<bool> advance(PhasePoint& edge, double step_size, Stretch& stretch) {
    const LocalStep step =
        co_await take_local_step(chain, edge, settings.dynamics, step_size, settings.refinement);
    const double energy_drop = step.finite ? energy - edge.energy() : NAN;
    chain.counts.rejected_points += step.finite ? 0 : 1;
    ++points;
    info.steps += step.evaluations;
    // A split step counts as rejected, so that tuning sees how the whole steps fare.
    if (step.halvings == 0) info.accept += accept_probability(energy_drop);
    info.refined = info.refined || (step.finite && step.halvings > 0);
    info.divergent = !(energy_drop > -divergent_error);
    if (info.divergent || !step.reversible) co_return false;
    stretch = Stretch::of(edge, energy_drop);
    co_return true;
  }

  Chain& chain;
  const NutsSettings& settings;
  double energy;
  Info info;
  int points = 0;
};

}  // namespace

Task<Info> nuts_step(Chain& chain, const NutsSettings& settings) {
  co_await chain.complete_state();
  ChainState& state = chain.state;
  const double step_size = settings.dynamics.draw_step_size(chain.random);

  PhasePoint head{state.x, standard_normal(chain.dimension(), chain.random), state.kick, state.potential};
  PhasePoint tail = head;
  Stretch trajectory = Stretch::of(head, 0);
  Builder builder{chain, settings, head.energy(), {.step_size = step_size}};
  double signed_step = step_size;
  for (bool growing = true; growing && builder.info.depth < settings.max_depth;) {
    if (chain.random.uniform() < 0.5) {
      std::swap(head, tail);
      std::swap(trajectory.first_momentum, trajectory.last_momentum);
      signed_step = -signed_step;
    }
    Stretch next;
    const bool usable = co_await builder.grow(head, signed_step, builder.info.depth, next);
    if (!usable) break;
    ++builder.info.depth;
    // Favouring the new half is still reversible, and moves further.
    if (metropolis(next.log_weight - trajectory.log_weight, chain.random).accepted) {
      trajectory.choice = std::move(next.choice);
    }
    growing = append(trajectory, next);
  }

  Info info = builder.info;
  info.accept /= builder.points;
  info.energy = trajectory.choice.energy();
  chain.counts.divergences += info.divergent ? 1 : 0;
  state.x = std::move(trajectory.choice.x);
  state.kick = std::move(trajectory.choice.kick);
  state.potential = trajectory.choice.potential;
  state.has_y = false;
  co_return info;
}

void NutsKernel::describe(RunRecord& record) const {
  record.method = Method::nuts;
  record.settings = {{"step_size", settings_.dynamics.step_size},
                     {"rotation", settings_.dynamics.splitting == Splitting::rotation}};
}

}  // namespace halfturn
