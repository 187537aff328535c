// Sums that vectorise, in an order that depends on neither alignment nor thread.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace halfturn::analysis {

/// term(0) + ... + term(count - 1).
template <class Term>
double sum_of(std::size_t count, Term term) {
  constexpr std::size_t lanes = 16;
  const std::size_t whole = count - count % lanes;
  double rest = 0;
  for (std::size_t i = whole; i < count; ++i) rest += term(i);
  if (whole == 0) return rest;
  std::array<double, lanes> sums{};
  for (std::size_t i = 0; i < whole; i += lanes) {
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += term(i + lane);
  }
  double total = 0;
  for (std::size_t lane = 0; lane < 4; ++lane) {
    total += (sums[lane] + sums[lane + 4]) + (sums[lane + 8] + sums[lane + 12]);
  }
  return total + rest;
}

inline double square(double x) { return x * x; }

inline double mean_of(std::span<const double> values) {
  return sum_of(values.size(), [&](std::size_t i) { return values[i]; }) / values.size();
}

/// With n - 1; 0 for a single value.
inline double variance_of(std::span<const double> values) {
  if (values.size() < 2) return 0;
  const double mean = mean_of(values);
  return sum_of(values.size(), [&](std::size_t i) { return square(values[i] - mean); }) / (values.size() - 1);
}

}  // namespace halfturn::analysis
