// What the tests of the papers' algorithms share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "halfturn/error.hpp"
#include "halfturn/papers.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace halfturn::testing {

/// The true bounds of log_cosh_marginal().
inline constexpr Curvature log_cosh_bounds{0.25, 1};

inline Marginal tilted(const Marginal& base, double precision, double center) {
  return {[=, potential = base.potential](double x) {
            return potential(x) + precision * (x - center) * (x - center) / 2;
          },
          [=, slope = base.slope](double x) { return slope(x) + precision * (x - center); }, -15, 15};
}

/// A model with no value, whose coordinates are independent and have this slope of V.
inline Density score_model(std::size_t dimension, const Marginal::Function& slope) {
  return Density::from_score(dimension, [slope](std::span<const double> x, std::span<double> gradient) {
    for (std::size_t k = 0; k < x.size(); ++k) gradient[k] = -slope(x[k]);
  });
}

inline std::vector<Vector> split(std::span<const double> points, std::size_t dimension) {
  std::vector<Vector> parts;
  for (std::size_t k = 0; k < points.size(); k += dimension)
    parts.emplace_back(view(points.subspan(k, dimension)));
  return parts;
}

/// `count` draws, one after another.
inline std::vector<double> joined(std::size_t count, const std::function<Vector(Random&)>& draw) {
  Random random(11);
  std::vector<double> points;
  for (; count > 0; --count) {
    const Vector point = draw(random);
    points.insert(points.end(), point.begin(), point.end());
  }
  return points;
}

template <class Error = SamplingError>
auto fails_with(const char* words) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(words));
}

}  // namespace halfturn::testing
