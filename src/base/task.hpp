// The coroutine type in which a kernel is written for one chain, pausing wherever it needs the model.
#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include "base/pool.hpp"

namespace halfturn {
namespace detail {

template <class Value>
struct Outcome {
  void return_value(Value result) { value.emplace(std::move(result)); }
  Value take() { return std::move(*value); }
  std::optional<Value> value;
};

template <>
struct Outcome<void> {
  void return_void() {}
  void take() {}
};

}  // namespace detail

/// A function that can be paused. It starts when awaited, and its reference arguments must outlive it, as
/// they do in `co_await f(x)`. Keep co_await out of the operands of ?:, && and ||, and out of braced
/// initialisers, which GCC 12 miscompiles.
template <class Value = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : detail::Outcome<Value> {
    struct ReturnToCaller : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().caller;
      }
    };

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    ReturnToCaller final_suspend() noexcept { return {}; }
    void unhandled_exception() { error = std::current_exception(); }

    static void* operator new(std::size_t bytes) { return pool::take(bytes); }
    static void operator delete(void* frame, std::size_t bytes) { pool::give(frame, bytes); }

    std::coroutine_handle<> caller = std::noop_coroutine();
    std::exception_ptr error;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (handle_) handle_.destroy();
  }

  /// Runs to the first pause. A task that never pauses is thus a plain call, and a loop over such tasks
  /// needs no tail calls to keep the stack flat.
  bool await_ready() {
    handle_.resume();
    return done();
  }
  void await_suspend(std::coroutine_handle<> caller) { handle_.promise().caller = caller; }
  Value await_resume() {
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
    return handle_.promise().take();
  }

  bool done() const { return handle_.done(); }

 private:
  explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

}  // namespace halfturn
