// The plug-in functions that call the compiled ones, and throw what those could not.
#include "compiled_functions.hpp"

#include <memory>
#include <utility>

#include "watch.hpp"

namespace halfturn::python {
namespace {

struct UserFunction {
  halfturn_log_density log_density;
  void* user;
};

/// Not null while this thread is inside a UserFunction.
thread_local nb::object* exception_slot = nullptr;

int evaluate_forwarding(std::size_t dimension, const double* x, double* gradient, double* log_density,
                        void* state) {
  const auto& function = *static_cast<const UserFunction*>(state);
  nb::object exception;
  nb::object* const outer_slot = std::exchange(exception_slot, &exception);
  const int code = function.log_density(dimension, x, gradient, log_density, function.user);
  exception_slot = outer_slot;
  if (exception.is_valid()) with_lock([&] { throw_exception(std::move(exception)); });
  return code;
}

int evaluate_with_fallback(std::size_t dimension, const double* x, double* gradient, double* log_density,
                           void* state) {
  const auto& functions = *static_cast<const FallbackFunctions*>(state);
  if (functions.log_density && functions.log_density(dimension, x, gradient, log_density, nullptr) == 0)
    return 0;
  with_lock([&] {
    const nb::object results = functions.python_log_density(to_numpy({x, dimension}));
    *log_density = nb::cast<double>(results[0]);
    copy_from(results[1], {gradient, dimension});
  });
  return 0;
}

int report_with_fallback(std::size_t dimension, std::size_t column_count, const double* x, double* row,
                         void* state) {
  const auto& functions = *static_cast<const FallbackFunctions*>(state);
  if (functions.report && functions.report(dimension, column_count, x, row, nullptr) == 0) return 0;
  with_lock([&] { copy_from(functions.python_report(to_numpy({x, dimension})), {row, column_count}); });
  return 0;
}

}  // namespace

Plugin make_forwarding_plugin(halfturn_log_density log_density, void* user) {
  if (log_density == nullptr) return {};
  const auto state = std::make_shared<UserFunction>(log_density, user);
  return {.log_density = evaluate_forwarding, .user = state.get(), .owner = state};
}

bool record_exception(nb::object exception) {
  if (exception_slot == nullptr) return false;
  *exception_slot = std::move(exception);
  return true;
}

Plugin make_fallback_plugin(FallbackFunctions functions) {
  const auto state = std::make_shared<FallbackFunctions>(std::move(functions));
  return {.log_density = evaluate_with_fallback,
          .user = state.get(),
          .report = report_with_fallback,
          .concurrent = state->log_density != nullptr,
          .owner = state};
}

}  // namespace halfturn::python
