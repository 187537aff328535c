// The adjusted half-turn.
#include "kernel/adjusted.hpp"

#include <numbers>
#include <utility>

#include "kernel/metropolis.hpp"

namespace halfturn {

Task<double> walk_cells(Chain& chain, Arc& arc, const Remainder& remainder, int cells) {
  const double width = std::numbers::pi / cells;
  Vector field(chain.dimension());
  double log_ratio = 0;
  arc.flow(width / 2);
  for (int cell = 1; cell <= cells; ++cell) {
    const Vector x = arc.position();
    co_await chain.kick(x, field);
    remainder.to_field(x, field);
    const double hazard = width * arc.signed_rate(field);
    if (!std::isfinite(hazard)) co_return NAN;
    // A bounce is as likely backwards as forwards. Passing has chance exp(-[w]+) one way and exp(-[-w]+) the
    // other, and the log of their ratio is w with its sign.
    if (hazard > 0 && chain.random.exponential() < hazard) {
      arc.bounce(field);
      ++chain.counts.bounces;
    } else {
      log_ratio += hazard;
    }
    arc.flow(cell < cells ? width : width / 2);
  }
  co_return log_ratio;
}

Task<Info> AdjustedBounces::half_turn(Chain& chain, Arc& arc, const Remainder& remainder) const {
  ChainState& state = chain.state;
  if (std::isnan(state.potential)) state.potential = co_await chain.value(state.x);
  const double log_ratio = co_await walk_cells(chain, arc, remainder, cells_);
  Vector end = arc.position();
  double potential = NAN;
  if (!std::isnan(log_ratio)) potential = co_await chain.value(end);
  chain.counts.rejected_points += std::isfinite(potential) ? 0 : 1;

  const double drop = remainder.value(state.x, state.potential) - remainder.value(end, potential) + log_ratio;
  const Verdict verdict = metropolis(drop, chain.random);
  if (verdict.accepted) {
    state.x = std::move(end);
    state.potential = potential;
    state.has_kick = false;
  }
  co_return Info{.accept = verdict.probability, .steps = cells_};
}

void AdjustedBounces::describe(RunRecord& record) const {
  record.events = Events::adjusted;
  record.settings["cells"] = cells_;
}

}  // namespace halfturn
