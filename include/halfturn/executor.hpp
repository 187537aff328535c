// How work is spread over cores by code that knows nothing of threads.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace halfturn {

/// Runs independent tasks. The base class runs them one after another on the calling thread.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Calls task(0) ... task(count - 1), in any order and on any threads, and waits for all of them.
  /// Tasks may call this again. If tasks throw, the exception of the lowest index is rethrown.
  virtual void for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
    for (std::size_t index = 0; index < count; ++index) task(index);
  }

  /// How many tasks can run at once. Results must never depend on it.
  virtual std::size_t concurrency() const { return 1; }

  /// Throws Interrupted if the work is to stop. Cheap enough to call between evaluations.
  virtual void check_interrupt() {}
};

/// A shared executor that uses the calling thread alone.
Executor& serial_executor();

/// A pool of `threads` threads, the caller's included (0: the usable cores). Idle threads sleep.
/// While the pool works, `keep_going` is called on the creating thread about 20 times a second; once it
/// returns false, check_interrupt() throws.
std::unique_ptr<Executor> make_thread_pool(std::size_t threads = 0, std::function<bool()> keep_going = {});

}  // namespace halfturn
