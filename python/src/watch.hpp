// Runs the library without the interpreter lock, while Python's signal handlers stay alive.
#pragma once

#include <exception>
#include <functional>
#include <memory>

#include "bindings.hpp"
#include "halfturn/executor.hpp"

namespace halfturn::python {

/// Calls into Python from the library. Ctrl-C in there stops a run as it does anywhere else.
template <class Call>
void with_lock(const Call& call) {
  const nb::gil_scoped_acquire lock;
  try {
    call();
  } catch (const nb::python_error& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) throw Interrupted();
    throw;
  }
}

/// Throws a Python exception object. It takes the caller's reference, to release it while the lock is held.
[[noreturn]] inline void throw_exception(
    nb::object exception) {  // NOLINT(performance-unnecessary-value-param)
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  throw nb::python_error();
}

/// A thread pool that takes the lock for a moment at each heartbeat, to run signal handlers and `tick`. If
/// they raise, the work stops.
class Watch {
 public:
  explicit Watch(std::size_t threads, std::function<void()> tick = {})
      : tick_(std::move(tick)), pool_(make_thread_pool(threads, [this] { return keep_going(); })) {}

  /// Calls work(executor) with the lock released. Ctrl-C is the work's to handle; any other exception from a
  /// signal handler is thrown here.
  template <class Work>
  auto run(const Work& work) {
    try {
      const nb::gil_scoped_release unlocked;
      auto result = work(*pool_);
      if (!failure_) return result;
    } catch (const Interrupted&) {
      if (!failure_) throw;
    }
    std::rethrow_exception(failure_);
  }

  /// One heartbeat. It never throws, since the pool may have tasks in flight.
  bool keep_going() noexcept {
    try {
      with_lock([this] {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        if (tick_) tick_();
      });
      return true;
    } catch (const Interrupted&) {
      return false;
    } catch (...) {
      failure_ = std::current_exception();
      return false;
    }
  }

 private:
  std::function<void()> tick_;
  std::exception_ptr failure_;
  std::unique_ptr<Executor> pool_;
};

}  // namespace halfturn::python
