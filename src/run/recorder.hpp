// Turns one chain's transitions into rows of the sink, and into marks.
#pragma once

#include <vector>

#include "halfturn/progress.hpp"
#include "kernel/ensemble.hpp"
#include "kernel/kernel.hpp"
#include "run/checkpoints.hpp"
#include "run/selection.hpp"
#include "run/sink.hpp"

namespace halfturn {

/// Holds draws back, so that the model reports them in batches and the sink takes them in blocks.
class alignas(128) Recorder {
 public:
  /// What the chains of a run share.
  struct Terms {
    const Ensemble& ensemble;
    const RunRecord& record;
    const Selection& selection;
    Sink& sink;
    Checkpoints* checkpoints;
    Progress* progress;
  };

  /// The chain stands at the mark.
  Recorder(const Terms& terms, const Chain& chain, Mark mark);

  /// Takes note of a transition. Returns whether it is time to let the other chains run.
  bool add(const Info& info);
  /// Writes all the draws held back. The chain may have moved on since the last add().
  void commit();

  std::size_t draws() const { return mark_.draws; }
  std::size_t written() const { return written_; }
  const std::optional<analysis::TransitionAccumulator>& get_accumulator() const { return accumulator_; }

 private:
  void keep(const Info& info);
  void report();

  Terms terms_;
  const Chain& chain_;
  std::size_t width_;       ///< Of a row of the sink.
  std::size_t batch_size_;  ///< Draws.
  std::size_t block_size_;  ///< Draws; a multiple of that.
  Mark mark_;               ///< Its checksum is of the rows written.
  std::size_t written_;
  std::size_t transitions_;  ///< These three are ahead of the mark's, which keep to its state.
  bool divergent_;
  std::optional<analysis::TransitionAccumulator> accumulator_;
  double due_;
  std::vector<double> positions_;  ///< Of the draws not yet reported, like their seeds.
  std::vector<std::uint64_t> seeds_;
  std::vector<double> reported_;
  std::vector<double> rows_;  ///< Not yet written.
};

}  // namespace halfturn
