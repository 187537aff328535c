// Wraps compiled functions so that their exceptions stop the run, which a C interface alone cannot do.
#pragma once

#include "bindings.hpp"
#include "halfturn/plugin.hpp"

namespace halfturn::python {

/// Raises the exception that numba or ctypes passes to record_exception during a call of `log_density`.
Plugin make_forwarding_plugin(halfturn_log_density log_density, void* user);

/// Takes ownership of `exception` if this thread is inside such a call, and returns whether it did.
bool record_exception(nb::object exception);

/// A function of one point in two forms. Where the compiled form is null or returns a nonzero code, the
/// Python form is called, and may raise.
struct FallbackFunctions {
  halfturn_log_density log_density;
  halfturn_report report;
  nb::object python_log_density;  ///< Returns the pair (log density, gradient).
  nb::object python_report;
};

Plugin make_fallback_plugin(FallbackFunctions functions);

}  // namespace halfturn::python
