// A smooth, increasing map of one coordinate that makes a skewed law about standard normal.
//
// The log of an sd that may be near 0 has a long tail on one side and a wall on the other, which no normal
// reference fits.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace halfturn::multilevel {

class Warp {
 public:
  struct Point {
    double value = 0;
    double slope = 0;
    double bend = 0;  ///< The second derivative.
  };

  /// For the law whose log density is linear between increasing points, and which has no mass beyond them.
  Warp(std::span<const double> points, std::span<const double> log_densities);

  Point operator()(double x) const;
  double invert(double value) const;

 private:
  /// The law's quantiles at evenly spaced normal scores. They control a cubic B-spline, which increases
  /// because they do, and goes on straight beyond them.
  std::array<double, 17> quantiles_{};
};

}  // namespace halfturn::multilevel
