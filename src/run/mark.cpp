// A mark as an archive.
#include "run/mark.hpp"

#include "kernel/saving/saving.hpp"

namespace halfturn {
namespace {

void visit_mark(auto& mark, auto visit) {
  visit("chain", mark.chain);
  visit("draws", mark.draws);
  visit("checksum", mark.checksum);
  visit("transitions", mark.transitions);
  visit("divergent", mark.divergent);
}

}  // namespace

Archive Mark::save() const {
  Archive archive;
  visit_mark(*this, archive.writer());
  save_chain(state, counts, archive);
  if (accumulator) accumulator->save(archive);
  return archive;
}

Mark Mark::restore(const Archive& archive, Chain& chain) {
  restore_chain(archive, chain);
  Mark mark{.state = chain.state, .counts = chain.counts};
  visit_mark(mark, archive.reader());
  mark.accumulator = analysis::TransitionAccumulator::restore(archive);
  require_sound(mark.chain == chain.index, "chain");
  return mark;
}

}  // namespace halfturn
