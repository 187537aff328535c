// Writes the sampler's statistics at once, and the model's columns a batch at a time.
#include "run/recorder.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/clock.hpp"

namespace halfturn {
namespace {

/// The values that all chains together, and that one chain, may hold back.
constexpr std::size_t most_values = 500'000;
constexpr std::size_t most_values_each = 8192;

}  // namespace

Recorder::Recorder(const Terms& terms, const Chain& chain, Mark mark)
    : terms_(terms),
      chain_(chain),
      width_(statistic_names.size() + terms.selection.columns.size()),
      mark_(std::move(mark)),
      written_(mark_.draws),
      transitions_(mark_.transitions),
      divergent_(mark_.divergent),
      accumulator_(mark_.accumulator),
      due_(coarse_seconds() + saving_interval) {
  const std::size_t room = most_values / terms.ensemble.chains().size();
  batch_size_ = std::clamp<std::size_t>(room / (statistic_names.size() + terms.selection.width), 1, 32);
  block_size_ =
      batch_size_ * std::max<std::size_t>(1, std::min(room, most_values_each) / (batch_size_ * width_));
  positions_.resize(batch_size_ * chain.dimension());
  reported_.resize(batch_size_ * terms.selection.width);
  rows_.resize(block_size_ * width_);
  seeds_.reserve(batch_size_);
}

bool Recorder::add(const Info& info) {
  divergent_ = divergent_ || info.divergent;
  if (accumulator_) {
    accumulator_->add({.divergent = info.divergent,
                       .divergence_cleared = info.divergence_cleared,
                       .reached_max_depth = info.depth >= terms_.record.max_depth,
                       .energy = info.energy});
  }
  const bool kept = ++transitions_ >= terms_.record.transitions_per_draw;
  if (kept) keep(info);
  const bool due = terms_.checkpoints != nullptr && coarse_seconds() > due_;
  // An interruption comes in the middle of a transition, when the chain's own state is of no use.
  if (due || (kept && terms_.checkpoints != nullptr)) {
    mark_.state = chain_.state;
    mark_.counts = chain_.counts;
    mark_.transitions = transitions_;
    mark_.divergent = divergent_;
    mark_.accumulator = accumulator_;
  }
  const bool full = seeds_.size() == batch_size_;
  if (full) report();
  if (due || mark_.draws - written_ == block_size_) commit();
  return full || due || transitions_ % 64 == 63;
}

void Recorder::keep(const Info& info) {
  const std::array<double, statistic_names.size()> statistics = {
      terms_.record.has_log_density ? -chain_.state.potential : 0,
      info.accept,
      info.step_size,
      static_cast<double>(info.depth),
      static_cast<double>(info.steps),
      divergent_ ? 1.0 : 0.0,
      info.energy};
  std::ranges::copy(statistics, &rows_[(mark_.draws - written_) * width_]);
  const std::size_t size = chain_.dimension();
  terms_.ensemble.reference().to_model(chain_.state.x.span(),
                                       std::span(positions_).subspan(seeds_.size() * size, size));
  // Iterations count up from 0, so keys counted down from the top are apart from theirs. Thinning skips keys
  // too, so that it keeps the very rows of a run without it.
  seeds_.push_back(
      make_key(chain_.seed, chain_.index, ~std::uint64_t{++mark_.draws * terms_.record.thin - 1}));
  transitions_ = 0;
  divergent_ = false;
  if (terms_.progress != nullptr) terms_.progress->draws.fetch_add(1, std::memory_order_relaxed);
}

void Recorder::report() {
  const std::size_t count = seeds_.size();
  const std::size_t width = terms_.selection.width;
  if (count == 0) return;
  terms_.ensemble.evaluator(chain_).report(std::span(positions_).first(count * chain_.dimension()), seeds_,
                                           std::span(reported_).first(count * width));
  double* row = &rows_[(mark_.draws - written_ - count) * width_];
  for (std::size_t k = 0; k < count; ++k, row += width_)
    terms_.selection.pick(std::span(reported_).subspan(k * width, width), row + statistic_names.size());
  seeds_.clear();
}

void Recorder::commit() {
  report();
  const auto rows = std::span(rows_).first((mark_.draws - written_) * width_);
  terms_.sink.write(chain_.index, written_, rows);
  const std::size_t first = std::exchange(written_, mark_.draws);
  if (terms_.checkpoints == nullptr) return;
  mark_.checksum += checksum(bytes_of(rows), first * width_);
  due_ = coarse_seconds() + saving_interval;
  terms_.checkpoints->reach(mark_);
}

}  // namespace halfturn
