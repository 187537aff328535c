// The threads of a run, and its cancellation.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#endif

#include "halfturn/error.hpp"
#include "halfturn/executor.hpp"

namespace halfturn {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto heartbeat_interval = std::chrono::milliseconds(50);
/// About what it costs to sleep and be woken.
constexpr auto spin_time = std::chrono::microseconds(50);

std::size_t usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

/// Linux often queues a new thread behind its creator for milliseconds, while another core idles.
void move_to_another_core([[maybe_unused]] std::thread& thread) {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(sched_getcpu(), &others);
  if (pthread_setaffinity_np(thread.native_handle(), sizeof others, &others) == 0) {
    pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
  }
#endif
}

class ThreadPool : public Executor {
 public:
  ThreadPool(std::size_t threads, std::function<bool()> keep_going)
      : threads_(threads), keep_going_(std::move(keep_going)) {}

  ~ThreadPool() override {
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
      ++changes_;
    }
    work_arrived_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  std::size_t concurrency() const override { return threads_; }

  void for_each(std::size_t count, const std::function<void(std::size_t)>& task) override {
    // With every thread busy, as when each has its own chains, a nested call is a plain loop.
    if (count <= 1 || busy_workers_.load(std::memory_order_relaxed) + 1 >= threads_) {
      Executor::for_each(count, task);
      return;
    }
    Job job{.task = task, .count = count};
    std::unique_lock lock(mutex_);
    jobs_.push_back(&job);
    ++changes_;
    const std::size_t wanted = std::min(threads_ - 1, busy_workers_ + count - 1);
    while (workers_.size() < wanted) move_to_another_core(workers_.emplace_back([this] { serve(); }));
    work_arrived_.notify_all();
    while (job.next < job.count) run_next(job, lock);
    if (job.running > 0) await_change(lock);
    while (!job_done_.wait_for(lock, heartbeat_interval, [&] { return job.running == 0; })) {
      lock.unlock();
      heartbeat();
      lock.lock();
    }
    if (job.error) std::rethrow_exception(job.error);
  }

  void check_interrupt() override {
    heartbeat();
    if (stopped_.load(std::memory_order_relaxed)) throw Interrupted();
  }

 private:
  struct Job {
    const std::function<void(std::size_t)>& task;
    std::size_t count = 0;
    std::size_t next = 0;
    std::size_t running = 0;
    std::exception_ptr error;
    std::size_t error_index = 0;
  };

  void heartbeat() {
    if (!keep_going_ || std::this_thread::get_id() != owner_ || stopped_) return;
    const auto now = Clock::now();
    if (now < next_heartbeat_) return;
    next_heartbeat_ = now + heartbeat_interval;
    if (!keep_going_()) stopped_ = true;
  }

  /// Spins briefly, with the lock released, until a job comes or ends.
  void await_change(std::unique_lock<std::mutex>& lock) {
    const std::size_t seen = changes_;
    lock.unlock();
    for (const auto end = Clock::now() + spin_time; Clock::now() < end;) {
      if (changes_.load(std::memory_order_relaxed) != seen && lock.try_lock()) return;
    }
    lock.lock();
  }

  /// Runs the job's next task with the lock released. After a failure no further task starts.
  void run_next(Job& job, std::unique_lock<std::mutex>& lock) {
    const std::size_t index = job.next++;
    if (job.next == job.count) std::erase(jobs_, &job);
    ++job.running;
    lock.unlock();
    std::exception_ptr error;
    try {
      job.task(index);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    --job.running;
    if (error && (!job.error || index < job.error_index)) {
      job.error = error;
      job.error_index = index;
      job.next = job.count;
      std::erase(jobs_, &job);
    }
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      if (!closing_ && jobs_.empty()) await_change(lock);
      work_arrived_.wait(lock, [this] { return closing_ || !jobs_.empty(); });
      if (closing_) return;
      Job& job = *jobs_.front();
      ++busy_workers_;
      run_next(job, lock);
      --busy_workers_;
      if (job.next < job.count || job.running > 0) continue;
      ++changes_;
      job_done_.notify_all();
    }
  }

  const std::size_t threads_;
  const std::function<bool()> keep_going_;
  const std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point next_heartbeat_ = Clock::now() + heartbeat_interval;
  std::atomic<bool> stopped_ = false;

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable job_done_;
  std::vector<Job*> jobs_;  ///< Those with tasks not yet started, oldest first.
  std::vector<std::thread> workers_;
  std::atomic<std::size_t> busy_workers_ = 0;
  std::atomic<std::size_t> changes_ = 0;
  bool closing_ = false;
};

}  // namespace

std::unique_ptr<Executor> make_thread_pool(std::size_t threads, std::function<bool()> keep_going) {
  return std::make_unique<ThreadPool>(threads == 0 ? usable_cores() : threads, std::move(keep_going));
}

}  // namespace halfturn
