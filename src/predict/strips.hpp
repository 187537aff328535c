// Vector arithmetic along the draws of one row.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "base/aligned.hpp"
#include "base/simd.hpp"

namespace halfturn::prediction {

using Strip = simd::Strip<double>;

/// The room that `count` draws take, in whole strips.
constexpr std::size_t padded(std::size_t count) { return round_up(count, Strip::size); }

/// Stores formula(at) at each strip's place `at`. The size is a padded one.
template <class Formula>
[[gnu::flatten]] void fill_strips(std::span<double> values, Formula formula) {
  for (std::size_t at = 0; at < values.size(); at += Strip::size) formula(at).store(&values[at]);
}

/// The sum of term(strip) over values of any number.
template <class Term>
[[gnu::flatten]] double sum_strips(std::span<const double> values, Term term) {
  Strip total;
  const std::size_t whole = values.size() - values.size() % Strip::size;
  for (std::size_t at = 0; at < whole; at += Strip::size) total += term(Strip::load(&values[at]));
  if (whole == values.size()) return sum(total);
  double rest[Strip::size];
  std::fill(std::copy(values.begin() + whole, values.end(), rest), rest + Strip::size, values[whole]);
  term(Strip::load(rest)).store(rest);
  std::fill(rest + (values.size() - whole), rest + Strip::size, 0);
  return sum(total + Strip::load(rest));
}

/// The least and the greatest of at least one value.
inline std::pair<double, double> range_of(std::span<const double> values) {
  Strip low(values[0]);
  Strip high = low;
  std::size_t at = 0;
  for (; at + Strip::size <= values.size(); at += Strip::size) {
    const Strip strip = Strip::load(&values[at]);
    low = at_most(low, strip);
    high = at_least(high, strip);
  }
  const auto lesser = [](auto a, auto b) { return a < b ? a : b; };
  const auto greater = [](auto a, auto b) { return a < b ? b : a; };
  std::pair range(simd::reduce<double>(lesser(lesser(low.a, low.b), lesser(low.c, low.d)), lesser),
                  simd::reduce<double>(greater(greater(high.a, high.b), greater(high.c, high.d)), greater));
  for (; at < values.size(); ++at)
    range = {lesser(range.first, values[at]), greater(range.second, values[at])};
  return range;
}

}  // namespace halfturn::prediction
