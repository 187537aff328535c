// Each family's arithmetic for a strip of rows, written once for float and double.
//
// A law's row() computes all that any caller might want; the compiler drops what one caller leaves unused.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/simd.hpp"
#include "model/regression/family.hpp"
#include "model/regression/special.hpp"

namespace halfturn::regression {

/// What row() is given, and what it adds to. `value` less `value_logs` becomes Sums::value, and so on.
template <class Real>
struct Rows {
  using S = simd::Strip<Real>;
  S predictor, response, weight;
  S score, curvature;
  S value, first, second;
  LogSum<Real> value_logs, first_logs;
};

/// What most laws have in common.
struct Law {
  explicit Law(const Observations& data)
      : weight(std::accumulate(data.weights.begin(), data.weights.end(), 0.0)),
        total(std::inner_product(data.weights.begin(), data.weights.end(), data.response.begin(), 0.0)),
        max_plain_sum(data.allow_precise_sums ? 1e9 : INFINITY) {}

  void encode(std::span<double> /*response*/, std::span<const double> /*weights*/) {}
  static Sums finish(const Sums& sums, const Scales& /*scales*/) { return sums; }
  double sensitivity(const Scales& /*scales*/) const { return std::sqrt(weight); }

  double weight;  ///< Of all rows.
  double total;   ///< The weighted sum of the response.
  /// A larger sum is rounded by more than 1e-7, so a law then avoids terms that cancel.
  double max_plain_sum;
};

struct Logit : Law {
  using Law::Law;
  static constexpr FamilyTraits traits{.greatest_curvature = 0.25, .rough_cost = 0.1, .exact_cost = 0.3};

  template <class Real>
  HALFTURN_INLINE static void row(Rows<Real>& r, const Scales& /*scales*/) {
    const auto odds = exp_of_negative(minus_abs(r.predictor));
    const auto rarer = odds / (1 + odds);
    const auto surprise = if_positive(r.predictor, r.response - 1, r.response);
    r.score = r.weight * if_positive(r.predictor, surprise + rarer, surprise - rarer);
    r.curvature = r.weight * rarer * (1 - rarer);
    r.value += r.weight * surprise * r.predictor;
    r.value_logs.add(r.weight, 1 + odds);
  }
};

struct Probit : Law {
  using Law::Law;
  static constexpr FamilyTraits traits{.greatest_curvature = 1, .rough_cost = 0.25, .exact_cost = 1.2};

  template <class Real>
  HALFTURN_INLINE static void row(Rows<Real>& r, const Scales& /*scales*/) {
    constexpr Real peak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    const auto distance = -minus_abs(r.predictor);
    const auto log_bell = Real{-0.5} * distance * distance;
    const auto density = peak * exp_of_negative(log_bell);
    const auto ratio = mills_ratio(distance);
    const auto likelier = 1 - density * ratio;
    // The weights of the outcomes against and with the predictor's sign, and the slopes of their logs.
    const auto against = r.weight * if_positive(r.predictor, 1 - r.response, r.response);
    const auto with = r.weight - against;
    const auto down = 1 / ratio;
    const auto up = density / likelier;
    const auto outward = with * up - against * down;
    r.score = if_positive(r.predictor, outward, -outward);
    r.curvature = with * up * (up + distance) + against * down * (down - distance);
    r.value += against * (log_bell + log(peak * ratio)) + with * log(likelier);
  }
};

struct Poisson : Law {
  using Law::Law;
  static constexpr FamilyTraits traits{.rough_cost = 0.07, .exact_cost = 0.25};

  template <class Real>
  HALFTURN_INLINE static void row(Rows<Real>& r, const Scales& /*scales*/) {
    const auto mean = exp(r.predictor);
    r.score = r.weight * (r.response - mean);
    r.curvature = r.weight * mean;
    r.value += r.weight * (r.response * r.predictor - mean);
  }

  /// Measures the log-likelihood from its maximum, where the mean is the count.
  struct Precise {
    static constexpr FamilyTraits traits{};

    template <class Real>
    HALFTURN_INLINE static void row(Rows<Real>& r, const Scales& /*scales*/) {
      const auto residual = r.response - exp(r.predictor);
      r.score = r.weight * residual;
      r.value += r.weight * (r.response * (r.predictor - log(at_least(r.response, 1))) + residual);
    }
  };
  bool needs_precision(const Scales& /*scales*/) const { return total > max_plain_sum; }

  double sensitivity(const Scales& /*scales*/) const { return std::sqrt(total + 1); }
};

/// With z = log(mean / phi), this is a logit of y successes and phi failures.
struct NegativeBinomial : Law {
  explicit NegativeBinomial(const Observations& data)
      : Law(data), factorials(data.response, data.weights, total > max_plain_sum) {}
  static constexpr FamilyTraits traits{
      .scales = 1, .prefers_sorted = true, .rough_cost = 0.16, .exact_cost = 0.45};

  template <bool is_precise = false, class Real>
  HALFTURN_INLINE static void row(Rows<Real>& r, const Scales& scales) {
    const auto phi = static_cast<Real>(scales.value[0]);
    const auto z = r.predictor - static_cast<Real>(scales.log[0]);
    const auto odds = exp_of_negative(minus_abs(z));
    const auto likelier = 1 / (1 + odds);
    const auto trials = r.weight * (r.response + phi);
    r.score = r.weight * likelier * if_positive(z, r.response * odds - phi, r.response - phi * odds);
    r.curvature = trials * odds * likelier * likelier;
    r.value += r.weight * z * if_positive(z, -phi, r.response);
    r.first = r.first - r.score - r.weight * phi * at_least(z, 0);
    if constexpr (is_precise) {
      const auto log_term = log1p(odds);
      r.value = r.value - trials * log_term;
      r.first = r.first - r.weight * phi * log_term;
    } else {
      r.value_logs.add(trials, 1 + odds);
      r.first_logs.add(r.weight * phi, 1 + odds);
    }
  }

  /// Where phi or a count dwarfs the other, 1 + odds rounds the odds away.
  struct Precise {
    static constexpr FamilyTraits traits{.scales = 1};

    template <class Real>
    HALFTURN_INLINE static void row(Rows<Real>& r, const Scales& scales) {
      NegativeBinomial::row<true>(r, scales);
    }
  };
  bool needs_precision(const Scales& scales) const {
    return total + weight * scales.value[0] > max_plain_sum;
  }

  Sums finish(const Sums& sums, const Scales& scales) const {
    const Slope<> rising = factorials(scales.value[0], needs_precision(scales));
    return {sums.value + rising.value, {sums.scale[0] + scales.value[0] * rising.derivative}};
  }

  double sensitivity(const Scales& scales) const {
    const double phi = scales.value[0];
    return std::sqrt(std::min(total + 1, phi * weight)) + 0.02 * phi * std::sqrt(weight);
  }

  RisingFactorials factorials;
};

/// The response is stored as its logarithm.
struct Gamma : Law {
  explicit Gamma(const Observations& data) : Law(data) {
    for (std::size_t i = 0; i < data.response.size(); ++i)
      merged += data.weights[i] * std::log(data.response[i]);
  }
  static constexpr FamilyTraits traits{.scales = 1, .rough_cost = 0.09, .exact_cost = 0.27};

  void encode(std::span<double> response, std::span<const double> weights) {
    double stored = 0;
    for (std::size_t i = 0; i < response.size(); ++i)
      stored += weights[i] * (response[i] = std::log(response[i]));
    merged -= stored;
  }

  template <class Real>
  HALFTURN_INLINE static void row(Rows<Real>& r, const Scales& scales) {
    const auto log_ratio = r.response - r.predictor;
    const auto excess = exp(log_ratio) - 1;
    const auto weighted_shape = r.weight * static_cast<Real>(scales.value[0]);
    r.score = weighted_shape * excess;
    r.curvature = weighted_shape + r.score;
    r.value += r.weight * (log_ratio - excess);
    r.first += r.weight * (log_ratio - excess);
  }

  Sums finish(const Sums& sums, const Scales& scales) const {
    const double shape = scales.value[0];
    const Slope<> gamma = log_gamma(shape);
    if (weight * shape <= max_plain_sum) {
      return {shape * (sums.value + merged) + weight * (shape * (scales.log[0] - 1) - gamma.value),
              {shape * (sums.scale[0] + merged + weight * (scales.log[0] - gamma.derivative))}};
    }
    const Slope<> constant = get_gamma_constant(shape);
    return {shape * (sums.value + merged) + weight * constant.value,
            {shape * (sums.scale[0] + merged + weight * constant.derivative)}};
  }

  double sensitivity(const Scales& scales) const { return (1 + scales.value[0]) * std::sqrt(weight); }

  double merged = 0;  ///< What the sum of log y lost when rows were averaged.
};

struct Gaussian : Law {
  using Law::Law;
  static constexpr FamilyTraits traits{.scales = 1, .linear = false, .rough_cost = 0.04, .exact_cost = 0.08};

  template <class Real>
  HALFTURN_INLINE static void row(Rows<Real>& r, const Scales& scales) {
    const auto residual = r.response - r.predictor;
    r.curvature = r.weight * static_cast<Real>(1 / (scales.value[0] * scales.value[0]));
    r.score = r.curvature * residual;
    r.value += r.score * residual;
    r.first += r.score * residual;
  }

  Sums finish(const Sums& sums, const Scales& scales) const {
    return {-sums.value / 2 - weight * scales.log[0], {sums.scale[0] - weight}};
  }

  double sensitivity(const Scales& scales) const { return std::sqrt(weight) / scales.value[0]; }
};

struct Student : Law {
  using Law::Law;
  static constexpr FamilyTraits traits{.scales = 2, .linear = false, .rough_cost = 0.15, .exact_cost = 0.4};

  template <class Real>
  HALFTURN_INLINE static void row(Rows<Real>& r, const Scales& scales) {
    const auto [sigma, nu] = scales.value;
    const auto precision = static_cast<Real>(1 / (nu * sigma * sigma));
    const auto residual = r.response - r.predictor;
    const auto square = precision * residual * residual;
    const auto damping = 1 / (1 + square);
    const auto stiffness = r.weight * damping * (precision * static_cast<Real>(nu + 1));
    const auto log_term = r.weight * log(1 + square);
    r.score = stiffness * residual;
    r.curvature = stiffness * damping * (1 - square);
    r.value += log_term;
    r.first += r.score * residual;
    r.second += log_term;
  }

  Sums finish(const Sums& sums, const Scales& scales) const {
    const double nu = scales.value[1];
    const Slope<> upper = log_gamma((nu + 1) / 2);
    const Slope<> lower = log_gamma(nu / 2);
    const double constant = upper.value - lower.value - scales.log[1] / 2 - scales.log[0];
    const double in_sigma = sums.scale[0] - weight;
    return {
        weight * constant - (nu + 1) / 2 * sums.value,
        {in_sigma, (in_sigma + nu * (weight * (upper.derivative - lower.derivative) - sums.scale[1])) / 2}};
  }

  double sensitivity(const Scales& scales) const {
    return std::sqrt(weight) * (1 / scales.value[0] + 0.02 * scales.value[1]);
  }
};

}  // namespace halfturn::regression
