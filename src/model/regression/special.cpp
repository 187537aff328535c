// Gamma functions by Stirling's series.
#include "model/regression/special.hpp"

#include <map>

namespace halfturn::regression {
namespace {

using Strip = simd::Strip<double>;

/// From here on, the series below is exact to rounding.
constexpr std::size_t stirling_start = 32;
static_assert(stirling_start % Strip::size == 0);

constexpr double half_log_two_pi = 0.9189385332046728;

/// Adds the series' terms in 1 / x to the leading terms of log Gamma(x) and digamma(x).
template <class Number>
Slope<Number> add_stirling_remainder(const Number& x, const Slope<Number>& leading = {}) {
  const Number r = 1 / x;
  const Number s = r * r;
  return {
      leading.value + r * (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680)))),
      leading.derivative - 0.5 * r - s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240))))};
}

template <class Number>
Slope<Number> stirling(const Number& x) {
  using std::log;
  const Number logarithm = log(x);
  return add_stirling_remainder<Number>(x, {(x - 0.5) * logarithm - x + half_log_two_pi, logarithm});
}

/// log Gamma(base + step) - log Gamma(base) - (step log(base + step) - step), and the difference of the
/// digammas, for a base of at least stirling_start.
Slope<Strip> get_log_gamma_increment(const Strip& base, const Strip& step) {
  const Strip growth = log1p(step / base);
  const Slope<Strip> upper = add_stirling_remainder(base + step);
  const Slope<Strip> lower = add_stirling_remainder(base);
  return {(base - 0.5) * growth + (upper.value - lower.value),
          growth + (upper.derivative - lower.derivative)};
}

}  // namespace

Slope<> log_gamma(double x) {
  Slope<> product{1, 0};
  while (x < stirling_start) {
    product = {product.value * x, product.derivative * x + product.value};
    x += 1;
  }
  const Slope<> shifted = stirling(x);
  return {shifted.value - std::log(product.value), shifted.derivative - product.derivative / product.value};
}

Strip log_gammas(const Strip& x) {
  // From 12 on the series is right to 2e-13. A large x is not shifted, so that the product cannot overflow.
  constexpr int shift = 12;
  const Strip small = at_most(x, shift);
  Strip product = small;
  for (int k = 1; k < shift; ++k) product = product * (small + k);
  return stirling(if_positive(shift - x, x + shift, x)).value - if_positive(shift - x, log(product), 0);
}

Slope<> get_gamma_constant(double x) {
  if (x < stirling_start) {
    const Slope<> gamma = log_gamma(x);
    return {x * (std::log(x) - 1) - gamma.value, std::log(x) - gamma.derivative};
  }
  const Slope<> remainder = add_stirling_remainder(x);
  return {std::log(x) / 2 - half_log_two_pi - remainder.value, -remainder.derivative};
}

Strip get_log_multiset_coefficient(double count, const Strip& phi) {
  // It is -log(count + phi) - log B(count + 1, phi), which is symmetric in the beta function's arguments.
  const Strip smaller = at_most(phi, count + 1);
  const Strip larger = at_least(phi, count + 1);
  const Strip total = smaller + larger;
  const Strip base = at_least(larger, stirling_start);
  const Strip by_series = get_log_gamma_increment(base, smaller).value + smaller * (log(total) - 1);
  const bool needs_direct = sum(at_least(stirling_start - larger, 0)) > 0;
  const Strip increment =
      needs_direct ? if_positive(stirling_start - larger, log_gammas(total) - log_gammas(larger), by_series)
                   : by_series;
  return increment - log_gammas(smaller) - log(count + phi);
}

RisingFactorials::RisingFactorials(std::span<const double> counts, std::span<const double> weights,
                                   bool omit_constants)
    : steps_(stirling_start), weights_above_(stirling_start, 0.0) {
  std::map<double, double> large;
  for (std::size_t row = 0; row < counts.size(); ++row) {
    if (counts[row] > stirling_start) large[counts[row]] += weights[row];
    const auto steps = static_cast<std::size_t>(std::min<double>(counts[row], stirling_start));
    if (steps > 0) weights_above_[steps - 1] += weights[row];
  }
  for (std::size_t step = stirling_start; step-- > 0;) {
    steps_[step] = static_cast<double>(step);
    if (step > 0) weights_above_[step - 1] += weights_above_[step];
  }
  if (large.empty()) return;
  // The steps have brought each large count as far as log Gamma(stirling_start + phi).
  double total = 0;
  for (const auto& [count, weight] : large) total += weight;
  large[stirling_start] = -total;
  for (const auto& [count, weight] : large) {
    large_counts_.push_back(count);
    large_weights_.push_back(weight);
    if (!omit_constants) constant_ += weight * (count - stirling_start) * (std::log(count) - 1);
  }
  large_counts_.resize(round_up(large.size(), Strip::size), stirling_start);
  large_weights_.resize(large_counts_.size(), 0.0);
}

Slope<> RisingFactorials::operator()(double phi, bool is_precise) const {
  Slope<Strip> total;
  for (std::size_t i = 0; i < steps_.size(); i += Strip::size) {
    const Strip factor = Strip::load(&steps_[i]) + phi;
    const Strip weight = Strip::load(&weights_above_[i]);
    total.value += weight * log(factor);
    total.derivative += weight / factor;
  }
  for (std::size_t i = 0; i < large_counts_.size(); i += Strip::size) {
    const Strip count = Strip::load(&large_counts_[i]);
    const Strip excess = count - stirling_start;
    Slope<Strip> term =
        is_precise ? get_log_gamma_increment(stirling_start + phi, excess) : stirling(count + phi);
    if (is_precise) term.value += excess * log1p(phi / count);
    const Strip weight = Strip::load(&large_weights_[i]);
    total.value += weight * term.value;
    total.derivative += weight * term.derivative;
  }
  return {sum(total.value) + (is_precise ? constant_ : 0), sum(total.derivative)};
}

}  // namespace halfturn::regression
