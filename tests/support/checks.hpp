// Statistical checks, all in Monte Carlo standard errors.
#pragma once

#include <cstddef>

namespace halfturn::testing {

/// A right sampler passes this many standard errors in all but 7 of a million comparisons; a test program
/// makes a few thousand, so a new seed would raise a false alarm in about one run in fifty.
inline constexpr double z_limit = 4.5;
/// A planted fault must be this many standard errors out.
inline constexpr double z_fault = 7;

/// The mean of independent values.
class Mean {
 public:
  void add(double value);
  double value() const { return mean_; }
  double standard_error() const;
  /// How many standard errors the mean is from `expected`; infinite if any value was not finite.
  double z(double expected) const;

 private:
  std::size_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

}  // namespace halfturn::testing
