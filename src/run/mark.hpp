// The point that a chain has reached in sampling: all that it needs to go on from there.
#pragma once

#include <optional>

#include "analysis/transitions.hpp"
#include "base/archive.hpp"
#include "kernel/chain.hpp"

namespace halfturn {

struct Mark {
  std::size_t chain = 0;
  std::size_t draws = 0;
  std::uint64_t checksum = 0;   ///< Of their rows.
  std::size_t transitions = 0;  ///< Taken towards the next draw.
  bool divergent = false;       ///< Whether any of those was.
  ChainState state;
  Counts counts;
  /// Empty if the chain goes on from a checkpoint that has none, since its earlier transitions are unknown.
  std::optional<analysis::TransitionAccumulator> accumulator = analysis::TransitionAccumulator();

  /// Before the chain's first draw.
  static Mark at_start(const Chain& chain) { return {.chain = chain.index, .state = chain.state}; }

  Archive save() const;
  /// Puts the chain there too. Throws Damaged.
  static Mark restore(const Archive& archive, Chain& chain);
};

}  // namespace halfturn
