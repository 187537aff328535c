// The ways in which a call into the library fails.
#pragma once

#include <stdexcept>

namespace halfturn {

/// The caller's data, formula, options or files cannot be used. The message names the cause and a remedy.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The input was well formed, but the run could not go on.
struct SamplingError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The caller asked for the work to stop.
struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace halfturn
