// The special functions that likelihoods need.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "base/aligned.hpp"
#include "base/simd.hpp"

namespace halfturn::regression {

/// A function's value and derivative at one point.
template <class Number = double>
struct Slope {
  Number value = 0;
  Number derivative = 0;
};

/// log Gamma and digamma for x > 0. (std::lgamma writes to a global.)
Slope<> log_gamma(double x);
simd::Strip<double> log_gammas(const simd::Strip<double>& x);
/// x log x - x - log Gamma(x), without the cancellation of its terms at a large x.
Slope<> get_gamma_constant(double x);
/// log Gamma(count + phi) - log Gamma(phi) - log count!, with an error of the size of rounding the smaller
/// argument.
simd::Strip<double> get_log_multiset_coefficient(double count, const simd::Strip<double>& phi);

/// log(1 + x), which keeps its relative accuracy near 0.
template <class Real>
HALFTURN_INLINE simd::Strip<Real> log1p(const simd::Strip<Real>& x) {
  const simd::Strip<Real> rounded = 1 + x;
  return log(rounded) + (x - (rounded - 1)) / rounded;
}

/// The weighted sum of log Gamma(count + phi) - log Gamma(phi) over many counts, as a function of phi. It
/// costs one logarithm for each distinct count.
class RisingFactorials {
 public:
  RisingFactorials(std::span<const double> counts, std::span<const double> weights, bool omit_constants);
  /// `is_precise` avoids the cancellation at a large phi or count. With `omit_constants` it also leaves out
  /// terms that do not depend on phi.
  Slope<> operator()(double phi, bool is_precise = false) const;
  std::size_t terms() const { return steps_.size() + large_counts_.size(); }

 private:
  AlignedVector<double> steps_;          ///< 0, 1, 2, ...
  AlignedVector<double> weights_above_;  ///< The weight of the counts above each step.
  AlignedVector<double> large_counts_;   ///< The distinct counts beyond the steps.
  AlignedVector<double> large_weights_;
  double constant_ = 0;
};

/// Mills' ratio of the standard normal law, P(Z > a) / density(a), for a >= 0.
template <class Real>
HALFTURN_INLINE simd::Strip<Real> mills_ratio(const simd::Strip<Real>& a) {
  // Chebyshev interpolants of (a + 5) times the ratio, in t = (a - 5) / (a + 5).
  static constexpr std::array coarse{1.928080927443893,    -1.6678676612272447,   1.241553327792997,
                                     -0.7858895561422892,  0.4135911056464921,    -0.17337693825698505,
                                     0.052292608782446924, -0.007217352498716894, -0.0022325300462320806,
                                     0.0010662577603736748};
  static constexpr std::array fine{
      1.9280810471531575,     -1.667866595188962,     1.2415470615738777,      -0.7859110755463826,
      0.4136447157321464,     -0.1732547340913806,    0.0521255024222554,      -0.007503282769949576,
      -0.001999962070652065,  0.001365858823111795,   -0.00014883251112313145, -0.00012473428400043562,
      4.1812644896499496e-05, 9.971190682356301e-06,  -6.940449996939435e-06,  -8.299222322705191e-07,
      1.0864425004086797e-06, 8.982457710970948e-08,  -1.688962960599838e-07,  -1.2590188447347828e-08,
      2.3209480559671647e-08, 1.2659739923037705e-09, -1.961495854629902e-09};
  const auto inverse = 1 / (a + 5);
  const auto t = (a - 5) * inverse;
  return inverse * (sizeof(Real) == 4 ? polynomial(t, coarse) : polynomial(t, fine));
}

/// A weighted sum of logarithms of terms between 1/2 and 2. While the weights repeat, it multiplies the terms
/// instead. It takes up to 100 strips, whose product cannot overflow.
template <class Real>
class LogSum {
  using S = simd::Strip<Real>;

 public:
  HALFTURN_INLINE void add(const S& weights, const S& terms) {
    if (empty_ || !weights.same_bits(weights_)) {
      if (!empty_) total_ = multiply_add(weights_, log(product_), total_);
      empty_ = false;
      weights_ = weights;
      product_ = terms;
    } else {
      product_ = product_ * terms;
    }
  }

  HALFTURN_INLINE S lanes() const { return empty_ ? 0 : multiply_add(weights_, log(product_), total_); }
  HALFTURN_INLINE double total() const { return sum(lanes()); }

 private:
  bool empty_ = true;
  S weights_;
  S product_;
  S total_;
};

}  // namespace halfturn::regression
