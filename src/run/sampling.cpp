// Chains run freely to the length asked for; members meet only there.
#include "run/sampling.hpp"

#include <algorithm>
#include <iterator>

#include "kernel/saving/saving.hpp"

namespace halfturn {
namespace {

Task<> keep_draws(Chain& chain, const Kernel& kernel, Recorder& recorder, std::size_t length) {
  while (recorder.draws() < length) {
    chain.next_iteration();
    const Info info = co_await kernel.step(chain);
    if (recorder.add(info)) co_await chain.pause();
  }
  recorder.commit();
}

}  // namespace

Sampling::Sampling(Ensemble& ensemble, Beginning beginning, const RunRecord& record,
                   const Selection& selection, Sink& sink, const io::Store* store, Progress* progress)
    : ensemble_(ensemble), kernel_(std::move(beginning.plan.kernel)), sink_(sink), progress_(progress) {
  if (store != nullptr) checkpoints_.emplace(*store, beginning.marks, record.seconds.sampling);
  const Recorder::Terms terms{ensemble, record, selection, sink, checkpoints_ ? &*checkpoints_ : nullptr,
                              progress};
  recorders_.reserve(beginning.marks.size());
  for (Mark& mark : beginning.marks) {
    if (progress != nullptr) progress->draws += mark.draws;
    const Chain& chain = ensemble.chains()[mark.chain];
    recorders_.emplace_back(terms, chain, std::move(mark));
  }
}

template <class Work>
void Sampling::attempt(Work work) {
  try {
    work();
  } catch (const Interrupted&) {
    stopped_ = true;
  } catch (...) {
    stopped_ = true;
    if (!failure_) failure_ = std::current_exception();
  }
}

bool Sampling::run_to(std::size_t length) {
  const std::size_t first = ensemble_.own_chains().front().index;
  if (progress_ != nullptr) progress_->wanted = length * recorders_.size();
  attempt([&] {
    sink_.reserve(length);
    ensemble_.run_own(
        [&](Chain& chain) { return keep_draws(chain, *kernel_, recorders_[chain.index - first], length); });
  });
  if (stopped_) {
    ensemble_.team().raise_alarm();
    for (Recorder& recorder : recorders_) attempt([&] { recorder.commit(); });
  }
  if (checkpoints_) attempt([&] { checkpoints_->write(ensemble_.team().size() > 1); });
  join(length_);
  return !stopped_;
}

/// Tells every member how far all have come. Without a store, their new rows come along.
void Sampling::join(std::size_t first_draw) {
  Team& team = ensemble_.team();
  length_ = std::ranges::min_element(recorders_, {}, &Recorder::written)->written();
  Counts own;
  for (const Chain& chain : ensemble_.own_chains()) own += chain.counts;
  Archive mine;
  save_counts(own, mine);
  mine.put("length", length_);
  mine.put("stopped", stopped_);
  mine.put("rows", team.rank() > 0 && !checkpoints_ ? new_rows(first_draw) : std::vector<Archive>());
  mine.put("accumulators", save_accumulators());
  counts_ = {};
  std::vector<Archive> accumulators;
  for (const std::string& bytes : team.exchange(mine.pack())) {
    const Archive theirs = Archive::unpack(bytes);
    counts_ += restore_counts(theirs);
    length_ = std::min(length_, theirs.get<std::size_t>("length"));
    stopped_ = stopped_ || theirs.get<bool>("stopped");
    std::ranges::move(theirs.get<std::vector<Archive>>("accumulators"), std::back_inserter(accumulators));
    if (team.rank() > 0) continue;
    for (const Archive& part : theirs.get<std::vector<Archive>>("rows")) {
      std::vector<double> rows(part.count_numbers("rows"));
      part.get("rows", rows);
      sink_.write(part.get<std::size_t>("chain"), first_draw, rows);
    }
  }
  chain_diagnostics_ = analysis::restore_chain_diagnostics(accumulators);
}

std::vector<Archive> Sampling::save_accumulators() const {
  std::vector<Archive> archives(recorders_.size());
  for (std::size_t index = 0; index < archives.size(); ++index) {
    if (const auto& accumulator = recorders_[index].get_accumulator()) accumulator->save(archives[index]);
  }
  return archives;
}

std::vector<Archive> Sampling::new_rows(std::size_t first_draw) const {
  const Draws draws = sink_.draws(length_);
  std::vector<double> scratch;
  std::vector<Archive> parts;
  for (const Chain& chain : ensemble_.own_chains()) {
    parts.emplace_back().put("chain", chain.index);
    parts.back().put("rows", draws.rows(chain.index, first_draw, length_ - first_draw, scratch));
  }
  return parts;
}

}  // namespace halfturn
