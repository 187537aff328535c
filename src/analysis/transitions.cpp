// The names here are part of the stored format.
#include "analysis/transitions.hpp"

namespace halfturn::analysis {

void TransitionAccumulator::visit_members(auto& accumulator, auto visit) {
  visit("transitions", accumulator.totals_.transitions);
  visit("divergences", accumulator.totals_.divergences);
  visit("cleared_divergences", accumulator.totals_.cleared_divergences);
  visit("max_depth_hits", accumulator.totals_.max_depth_hits);
  visit("first_energy", accumulator.first_energy_);
  visit("last_energy", accumulator.last_energy_);
  visit("offset_sum", accumulator.offset_sum_);
  visit("squared_offset_sum", accumulator.squared_offset_sum_);
  visit("squared_increment_sum", accumulator.squared_increment_sum_);
}

ChainDiagnostics TransitionAccumulator::get_diagnostics() const {
  ChainDiagnostics diagnostics = totals_;
  if (totals_.transitions < 2) return diagnostics;
  // E-BFMI as in Betancourt 2016, arXiv:1604.00695.
  const double squared_deviation_sum = squared_offset_sum_ - offset_sum_ * offset_sum_ / totals_.transitions;
  if (squared_deviation_sum > 0) diagnostics.bfmi = squared_increment_sum_ / squared_deviation_sum;
  return diagnostics;
}

void TransitionAccumulator::save(Archive& checkpoint) const {
  Archive archive;
  visit_members(*this, archive.writer());
  checkpoint.put("diagnostics", archive);
}

std::optional<TransitionAccumulator> TransitionAccumulator::restore(const Archive& checkpoint) {
  if (!checkpoint.has("diagnostics")) return std::nullopt;
  const auto archive = checkpoint.get<Archive>("diagnostics");
  TransitionAccumulator accumulator;
  visit_members(accumulator, archive.reader());
  return accumulator;
}

std::vector<ChainDiagnostics> restore_chain_diagnostics(std::span<const Archive> checkpoints) {
  std::vector<ChainDiagnostics> chains;
  for (const Archive& checkpoint : checkpoints) {
    const std::optional<TransitionAccumulator> accumulator = TransitionAccumulator::restore(checkpoint);
    if (!accumulator) return {};
    chains.push_back(accumulator->get_diagnostics());
  }
  return chains;
}

}  // namespace halfturn::analysis
