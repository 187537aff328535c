// Rounds of Picard phases, each followed by a refit of the reference.
#include "warmup/papers/score.hpp"

#include <algorithm>
#include <vector>

#include "kernel/papers/potential.hpp"
#include "warmup/papers/curvature.hpp"
#include "warmup/papers/explore.hpp"
#include "warmup/papers/plans.hpp"

namespace halfturn {
namespace {

constexpr int most_rounds = 20;
constexpr int most_retries = 20;

/// A good part of a turn in the stiffest direction. When the phases break down, `beta` is raised for good and
/// they are tried again.
Task<Info> explore_with_retries(Chain& chain, double& beta) {
  for (int retry = 0;; ++retry, beta *= 4) {
    try {
      co_await explore(chain, beta, 2);
      co_return Info{};
    } catch (const BrokenAssumption&) {
      if (retry == most_retries) throw;
    }
  }
}

}  // namespace

void require_suitable_method(const Model& model, const Options& options) {
  if (model.traits().has_value || needs_curvature(options)) return;
  throw InputError(
      "This model has a gradient but no value, and the default methods need both. Ask for the method "
      "'published' or 'sphmc', which are approximate, or for 'bound' events, which are exact but need "
      "'beta'.");
}

Matrix adapt_without_values(Pilots& pilots) {
  Ensemble& ensemble = pilots.ensemble;
  pilots.record.start = Start::sphmc;
  Evidence evidence;
  std::size_t draws = 80;
  for (int round = 0; round < most_rounds && pilots.can_afford(pilots.length_for(draws)); ++round) {
    std::vector<double> betas = local_stiffness(ensemble);
    const Pilot pilot =
        pilots.run([&](Chain& chain) { return explore_with_retries(chain, betas[chain.index]); },
                   pilots.length_for(draws));
    // The newest round counts most, for a poor reference leaves the widest directions unexplored.
    evidence.append(pilot.evidence,
                    std::min(pilots.evidence_limit(), pilot.evidence.positions.cols() * 3 / 2));
    const Refit fit = refit(ensemble.reference(), evidence);
    if (fit.reference) ensemble.set_reference(fit.reference);
    if (round >= 2 && (fit.largest_change < 1.5 || (fit.largest_change < 4 && pilot.mixing.time() < 10)))
      break;
    draws = std::min<std::size_t>(draws + draws / 2, 400);
  }
  return evidence.positions.size() > 0 ? evidence.positions : chain_positions(ensemble);
}

}  // namespace halfturn
