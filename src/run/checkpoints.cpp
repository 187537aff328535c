// A checkpoint that is not synced survives a kill. A synced one stands beside it for power cuts.
#include "run/checkpoints.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "io/draw_files.hpp"
#include "io/file.hpp"

namespace halfturn {
namespace {

constexpr double sync_interval = 30;
/// A checkpoint is followed by this many times its own duration of sampling, or by the longest wait.
constexpr double patience = 100;
constexpr double longest_wait = 3;

}  // namespace

Checkpoints::Checkpoints(io::Store store, std::vector<Mark> marks, double seconds)
    : store_(std::move(store)),
      marks_(std::move(marks)),
      origin_(coarse_seconds() - seconds),
      due_(coarse_seconds() + saving_interval),
      sync_due_(coarse_seconds() + sync_interval) {}

void Checkpoints::reach(const Mark& mark) {
  std::unique_lock lock(mutex_);
  Mark& latest = marks_[mark.chain - marks_.front().chain];
  if (latest.state.iteration == mark.state.iteration) return;
  latest = mark;
  changed_ = true;
  if (const double now = coarse_seconds(); now > due_ && !writing_) write_locked(now > sync_due_, lock);
}

void Checkpoints::write(bool sync) {
  std::unique_lock lock(mutex_);
  if (changed_ || sync) write_locked(sync, lock);
}

void Checkpoints::write_locked(bool sync, std::unique_lock<std::mutex>& lock) {
  const double start = coarse_seconds();
  std::vector<Archive> saved;
  saved.reserve(marks_.size());
  for (const Mark& mark : marks_) saved.emplace_back(mark.save()).put("seconds", start - origin_);
  const std::size_t first = marks_.front().chain;
  writing_ = true;
  lock.unlock();

  Archive archive;
  archive.put("marks", saved);
  const std::string name = "marks-" + std::to_string(first + 1);
  store_.write(name, archive);
  const double duration = coarse_seconds() - start;
  if (sync) {
    for (std::size_t k = 0; k < saved.size(); ++k)
      io::Descriptor(io::draws_file(store_.path(), first + k), io::Descriptor::Access::write).sync();
    // Only the rank that wrote these files is certain to see them.
    if (first == 0) {
      for (const char* file : {"job", "plan"}) io::sync_path(store_.path() / file);
    }
    store_.write(name + "-synced", archive, true);
  }

  lock.lock();
  writing_ = false;
  due_ = start + std::clamp(patience * duration, saving_interval, longest_wait);
  if (sync) sync_due_ = coarse_seconds() + sync_interval;
}

}  // namespace halfturn
