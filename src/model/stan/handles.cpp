// Binds model handles to threads.
#include "model/stan/handles.hpp"

#include <utility>

#include "model/stan/printing.hpp"

namespace halfturn::stan {

HandlePool::HandlePool(std::unique_ptr<Bridge> first, BridgeFactory make_another)
    : first_(first.get()), make_another_(std::move(make_another)) {
  free_handles_.push_back(std::move(first));
}

const Bridge& HandlePool::bind_handle(std::thread::id thread) {
  if (!make_another_) return *first_;
  std::unique_lock lock(mutex_);
  if (const auto bound = bound_handles_.find(thread); bound != bound_handles_.end()) return *bound->second;
  std::unique_ptr<Bridge> handle;
  if (free_handles_.empty()) {
    lock.unlock();
    const Silence silence;
    handle = make_another_();
    lock.lock();
  } else {
    handle = std::move(free_handles_.back());
    free_handles_.pop_back();
  }
  return *(bound_handles_[thread] = std::move(handle));
}

HandlePool::Client::Client(HandlePool& pool) : pool_(pool) {
  const std::scoped_lock lock(pool_.mutex_);
  ++pool_.client_count_;
}

HandlePool::Client::~Client() {
  const std::scoped_lock lock(pool_.mutex_);
  if (--pool_.client_count_ > 0) return;
  for (auto& [thread, handle] : pool_.bound_handles_) pool_.free_handles_.push_back(std::move(handle));
  pool_.bound_handles_.clear();
}

const Bridge& HandlePool::Client::get_handle() {
  if (const std::thread::id thread = std::this_thread::get_id(); thread != last_thread_) {
    last_handle_ = &pool_.bind_handle(thread);
    last_thread_ = thread;
  }
  return *last_handle_;
}

}  // namespace halfturn::stan
