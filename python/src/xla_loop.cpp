// The two sides of that trade, and the foreign function that XLA calls.
#include "xla_loop.hpp"

#include <sched.h>

#include <cstring>

#include "watch.hpp"

namespace halfturn::python {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Waking a thread takes longer than a cheap gradient, so each side spins for this long before it sleeps.
constexpr auto spin_time = 60us;
constexpr auto loop_patience = 10ms;

/// -1 if it is not known.
int current_core() {
#ifdef __linux__
  return sched_getcpu();
#else
  return -1;
#endif
}

void with_numbers(const xla::Buffer& buffer, const auto& use) {
  buffer.type == xla::float64 ? use(static_cast<double*>(buffer.data))
                              : use(static_cast<float*>(buffer.data));
}

/// (the bytes of an XlaLoop's address, results) -> (points, whether to go on). It returns no error.
void* exchange(const xla::Call* call) {
  if (xla::Extension* extension = call->header.extension;
      extension && extension->kind == xla::metadata_kind) {
    reinterpret_cast<xla::MetadataRequest*>(extension)->metadata->version = {
        {sizeof(xla::Version), nullptr}, xla::major_version, xla::minor_version};
    return nullptr;
  }
  xla::Buffer* const* in = call->arguments.buffers;
  xla::Buffer* const* out = call->results.buffers;
  XlaLoop* loop = nullptr;
  std::memcpy(static_cast<void*>(&loop), in[0]->data, sizeof(void*));
  *static_cast<bool*>(out[1]->data) = loop->exchange(*in[1], *out[0]);
  return nullptr;
}

}  // namespace

XlaLoop::State XlaLoop::change(State state) {
  std::unique_lock lock(mutex_);
  const State before = state_;
  if (before != State::failed) state_ = state;
  lock.unlock();
  changed_.notify_all();
  return before;
}

bool XlaLoop::leaves(State state, std::chrono::milliseconds patience) {
  const auto has_left = [&] { return state_ != state; };
  const int core = (state == State::asked ? sampler_core_ : loop_core_) = current_core();
  // On a shared core, spinning would only keep the other side waiting.
  const bool alone = core < 0 || sampler_core_ != loop_core_;
  for (const auto end = Clock::now() + spin_time; alone && Clock::now() < end;) {
    if (has_left()) return true;
  }
  std::unique_lock lock(mutex_);
  if (changed_.wait_for(lock, patience, has_left)) return true;
  if (state == State::answered) state_ = State::stopped;
  return false;
}

void XlaLoop::fail(nb::object exception) {
  exception_ = std::move(exception);
  loop_has_points_ = false;
  change(State::failed);
}

void XlaLoop::ask() {
  if (change(State::asked) == State::stopped) with_lock([&] { start_(nb::find(*this)); });
  while (!leaves(State::asked, 1s)) continue;
  if (state_ != State::failed) return;
  with_lock([&] {
    state_ = State::stopped;
    // Its traceback refers to this object, and Python cannot collect that cycle.
    throw_exception(std::move(exception_));
  });
}

void XlaLoop::evaluate(std::span<const double> points, std::span<double> log_densities,
                       std::span<double> gradients) {
  for (std::size_t first = 0; first < log_densities.size(); first += width_) {
    const std::size_t count = std::min(width_, log_densities.size() - first);
    for (std::size_t k = 0; k < width_; ++k)
      std::copy_n(&points[(first + k % count) * dimension_], dimension_, &points_[k * dimension_]);
    ask();
    for (std::size_t k = 0; k < count; ++k) {
      const double* row = &results_[k * (dimension_ + 1)];
      log_densities[first + k] = row[dimension_];
      if (!gradients.empty()) std::copy_n(row, dimension_, &gradients[(first + k) * dimension_]);
    }
  }
}

bool XlaLoop::exchange(const xla::Buffer& results, const xla::Buffer& points) {
  if (loop_has_points_) {
    with_numbers(results, [&](const auto* from) { std::copy_n(from, results_.size(), results_.begin()); });
    change(State::answered);
  }
  loop_has_points_ = leaves(State::answered, loop_patience) && state_ == State::asked;
  if (loop_has_points_) with_numbers(points, [&](auto* to) { std::ranges::copy(points_, to); });
  return loop_has_points_;
}

void bind_xla_loop(nb::module_& module) {
  module.attr("xla_exchange") = nb::capsule(reinterpret_cast<void*>(exchange));
  nb::class_<XlaLoop>(module, "XlaLoop")
      .def(nb::init<std::size_t, std::size_t, nb::object>())
      .def_prop_ro("address", [](const XlaLoop& loop) { return reinterpret_cast<std::uintptr_t>(&loop); })
      .def("fail", &XlaLoop::fail);
}

}  // namespace halfturn::python
