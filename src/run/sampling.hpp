// The kept draws of a run whose kernel is frozen.
#pragma once

#include <exception>
#include <optional>

#include "run/beginning.hpp"
#include "run/recorder.hpp"

namespace halfturn {

/// Every member of the team makes the same calls.
class Sampling {
 public:
  Sampling(Ensemble& ensemble, Beginning beginning, const RunRecord& record, const Selection& selection,
           Sink& sink, const io::Store* store, Progress* progress);

  /// Brings every chain to at least this length, and returns true. If any member is interrupted or fails,
  /// all save what they have and return false.
  bool run_to(std::size_t length);

  /// The length of the shortest chain of any member.
  std::size_t length() const { return length_; }
  /// Over all members.
  const Counts& counts() const { return counts_; }
  /// Of the chains of all members; empty as RunRecord::chain_diagnostics says.
  const std::vector<ChainDiagnostics>& get_chain_diagnostics() const { return chain_diagnostics_; }
  /// This member's first error, other than an interruption.
  std::exception_ptr failure() const { return failure_; }

 private:
  template <class Work>
  void attempt(Work work);
  void join(std::size_t first_draw);
  std::vector<Archive> save_accumulators() const;
  std::vector<Archive> new_rows(std::size_t first_draw) const;

  Ensemble& ensemble_;
  std::shared_ptr<const Kernel> kernel_;
  Sink& sink_;
  Progress* progress_;
  std::optional<Checkpoints> checkpoints_;
  std::vector<Recorder> recorders_;
  std::size_t length_ = 0;
  Counts counts_;
  std::vector<ChainDiagnostics> chain_diagnostics_;
  bool stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace halfturn
