// Accumulates a chain's diagnostics, one transition at a time and in constant memory.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/archive.hpp"
#include "halfturn/fit.hpp"

namespace halfturn::analysis {

class TransitionAccumulator {
 public:
  struct Transition {
    bool divergent = false;
    bool divergence_cleared = false;
    bool reached_max_depth = false;
    double energy = 0;  ///< Constant for a kernel that has none.
  };

  void add(const Transition& transition) {
    if (totals_.transitions++ == 0) first_energy_ = last_energy_ = transition.energy;
    totals_.divergences += transition.divergent ? 1 : 0;
    totals_.cleared_divergences += transition.divergence_cleared ? 1 : 0;
    totals_.max_depth_hits += transition.reached_max_depth ? 1 : 0;
    const double offset = transition.energy - first_energy_;
    const double increment = transition.energy - last_energy_;
    offset_sum_ += offset;
    squared_offset_sum_ += offset * offset;
    squared_increment_sum_ += increment * increment;
    last_energy_ = transition.energy;
  }

  ChainDiagnostics get_diagnostics() const;

  /// Adds the entry "diagnostics" to a chain's checkpoint.
  void save(Archive& checkpoint) const;
  /// Empty if `checkpoint` has no such entry. Throws Damaged.
  static std::optional<TransitionAccumulator> restore(const Archive& checkpoint);

 private:
  static void visit_members(auto& accumulator, auto visit);

  ChainDiagnostics totals_;  ///< Without `bfmi`.
  /// Energies are summed as offsets from the first, so that a large constant costs no precision.
  double first_energy_ = 0;
  double last_energy_ = 0;
  double offset_sum_ = 0;
  double squared_offset_sum_ = 0;
  double squared_increment_sum_ = 0;
};

/// The diagnostics in each chain's checkpoint; empty unless all of `checkpoints` have them. Throws Damaged.
std::vector<ChainDiagnostics> restore_chain_diagnostics(std::span<const Archive> checkpoints);

}  // namespace halfturn::analysis
