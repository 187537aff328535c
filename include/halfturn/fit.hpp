// The result of a run: its draws, and the record of how they were made.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "halfturn/draws.hpp"
#include "halfturn/message.hpp"
#include "halfturn/model.hpp"
#include "halfturn/options.hpp"

namespace halfturn {

/// An amount, split by the phase of the run.
struct ByPhase {
  double warmup = 0;
  double sampling = 0;
};

/// The diagnostics of one chain over all its transitions after warm-up, including those between kept draws.
struct ChainDiagnostics {
  std::size_t transitions = 0;
  std::size_t divergences = 0;
  /// Trajectories that diverged and were rejected, but did not diverge when retried with half the step size.
  std::size_t cleared_divergences = 0;
  std::size_t max_depth_hits = 0;
  double bfmi = std::numeric_limits<double>::quiet_NaN();  ///< E-BFMI; NaN if the kernel has no energy.
};

struct RunRecord {
  bool complete = true;               ///< False if the run was interrupted.
  Method method = Method::automatic;  ///< The kernel that made the kept draws.
  Events events = Events::automatic;  ///< How it found its bounces, if it has any.
  Start start = Start::automatic;     ///< The start that was used.
  bool exact = true;
  bool has_log_density = true;  ///< False where lp__ is 0 because the density was never evaluated.
  std::uint64_t seed = 0;
  std::size_t warmup_transitions = 0;    ///< Of each chain.
  std::size_t transitions_per_draw = 1;  ///< Those that warm-up chose, times `thin`.
  int max_depth = 10;
  /// If not 0, the chains form this many equal groups of neighbours, and each group started from one point.
  std::size_t superchains = 0;
  std::string reference;                   ///< "diagonal", "low-rank" or "dense".
  std::map<std::string, double> settings;  ///< The kernel's frozen settings: step_size, eta, epsilon, ...
  /// Events while sampling, over all chains and transitions: divergences, rejected_points, bounces, clips,
  /// ...
  std::map<std::string, double> counts;
  ByPhase gradients;  ///< Evaluations over all chains; a partial pass over the data is a fraction.
  ByPhase seconds;
  std::vector<Message> notes;     ///< What the sampler did that users should know.
  std::vector<Message> warnings;  ///< The sampler's own; summarize() adds those that the draws call for.
  std::size_t thin = 1;
  /// One for each chain. Empty if the draws' source did not record them; summarize() then uses the kept
  /// draws.
  std::vector<ChainDiagnostics> chain_diagnostics;
};

struct Fit {
  Description model;
  RunRecord run;
  Draws draws;
};

}  // namespace halfturn
