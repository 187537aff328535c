// A Markov kernel with its settings frozen.
#pragma once

#include "halfturn/fit.hpp"
#include "kernel/chain.hpp"

namespace halfturn {

class Archive;

/// What one transition did. Whatever means nothing for a kernel stays 0.
struct Info {
  double accept = 0;
  double step_size = 0;
  int depth = 0;
  int steps = 0;
  bool divergent = false;
  bool refined = false;  ///< Whether a step had to be split.
  double energy = 0;
  bool divergence_cleared = false;  ///< The trajectory diverged, but its retry with half steps did not.
};

class Kernel {
 public:
  virtual ~Kernel() = default;
  /// One transition. The caller has started the chain's next iteration.
  virtual Task<Info> step(Chain& chain) const = 0;
  /// Writes the method, its settings, and whether it is exact and evaluates the density.
  virtual void describe(RunRecord& record) const = 0;
  /// Writes what restore_kernel() needs. Both are defined in saving.cpp.
  virtual void save(Archive& archive) const = 0;
  /// Called once sampling has ended and `record` has its counts, for any warnings that they call for.
  virtual void review(RunRecord& /*record*/) const {}
};

}  // namespace halfturn
