// Runs a start under the curvature at the chains' first places.
#include "warmup/papers/starts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "kernel/papers/recursion.hpp"
#include "warmup/papers/curvature.hpp"
#include "warmup/papers/explore.hpp"
#include "warmup/papers/limits.hpp"

namespace halfturn {
namespace {

/// Exact kernels finish what a start leaves undone, so a rough alpha is not allowed to make it long.
constexpr double largest_estimated_condition = 16;

/// Returns what each chain that failed had to say, and an empty string for the others.
std::vector<std::string> try_start(Pilots& pilots, bool forgiving) {
  const Start start = pilots.options.start;
  Curvature curvature = survey_curvature(pilots, chain_positions(pilots.ensemble)).curvature;
  if (!curvature.alpha_promised) {
    curvature.alpha = std::max(curvature.alpha, curvature.beta / largest_estimated_condition);
  }
  refuse_endless(curvature, start_gradients(start, curvature, pilots.ensemble.dimension()));
  std::vector<std::string> failures(pilots.ensemble.chains().size());
  pilots.ensemble.run([&](Chain& chain) -> Task<> {
    try {
      co_await take_start(chain, start, curvature);
    } catch (const BrokenAssumption& error) {
      if (!forgiving) throw;
      failures[chain.index] = error.what();
    }
  });
  return failures;
}

/// From a reference that is far off, NUTS arrives in about 2.4 sqrt(d) gradients, for its steps must be small
/// enough to be accepted, and the phases in about 72 (beta + 2). They are taken where they win by a margin.
double most_stiffness_for_phases(Index dimension) {
  return std::sqrt(static_cast<double>(dimension)) / 30 - 3;
}

/// Under a smaller variance of the log weights NUTS arrives within a few transitions, whatever the dimension.
constexpr double cold_weight_variance = 1000;

/// Returns whether any chain was moved.
bool take_phases_if_sooner(Ensemble& ensemble, const FirstGuess& guess) {
  const double stiffest = most_stiffness_for_phases(ensemble.dimension());
  if (stiffest < 1 || guess.weight_variance < cold_weight_variance) return false;
  const std::vector<double> betas = local_stiffness(ensemble);
  std::vector<int> moved(betas.size());
  ensemble.run([&](Chain& chain) -> Task<> {
    const double beta = betas[chain.index];
    if (beta > stiffest) co_return;
    try {
      // The reference has made the widest directions about 1 wide, and at unit friction they relax in a time
      // of about beta.
      co_await explore(chain, beta, 2 * (beta + 2));
      moved[chain.index] = 1;
    } catch (const BrokenAssumption&) {
      co_return;  // The exact kernel brings this chain in.
    }
  });
  return std::ranges::count(moved, 1) > 0;
}

}  // namespace

Task<> take_start(Chain& chain, Start start, const Curvature& curvature) {
  chain.next_iteration();
  if (start == Start::recursive) {
    chain.state.x = co_await outer_proximal_draw(chain, curvature, chain.state.x);
  } else {
    chain.state.x = co_await picard_draw(chain, curvature, warm_start_epsilon, chain.state.x);
  }
  chain.state.forget();
}

void start_chains(Pilots& pilots, const FirstGuess& guess) {
  const Options& options = pilots.options;
  RunRecord& record = pilots.record;
  record.start = Start::reference;
  // The published method takes its start last, once its coordinates are final.
  if (options.method == Method::published || options.start == Start::reference) return;
  if (options.start == Start::automatic) {
    if (take_phases_if_sooner(pilots.ensemble, guess)) record.start = Start::sphmc;
    return;
  }
  const SharedReference reference = pilots.ensemble.shared_reference();
  std::vector<std::string> failures = try_start(pilots, !options.alpha && !options.beta);
  pilots.ensemble.set_reference(reference);
  if (std::erase(failures, "") > 0) record.start = options.start;
  if (failures.empty()) return;
  record.notes.emplace_back(
      "start_failed",
      fmt::format("The '{}' start failed {} of the chains, which began at the reference instead. {}",
                  to_string(options.start), failures.size(), failures.front()));
}

}  // namespace halfturn
