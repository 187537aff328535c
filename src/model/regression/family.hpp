// A family's log-likelihood, as a function of the linear predictors of a block of rows.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>

#include "model/regression/observations.hpp"

namespace halfturn::regression {

inline constexpr std::size_t max_scales = 2;
inline constexpr std::size_t max_block_rows = 512;

/// The family's own parameters at one point.
struct Scales {
  std::array<double, max_scales> log{};
  std::array<double, max_scales> value{};
};

/// What a family adds up over the rows, for the log-likelihood and for its derivatives in the scales.
struct Sums {
  double value = 0;
  std::array<double, max_scales> scale{};
};

/// A multiple of 64 rows, at most max_block_rows. Padding has weight 0.
template <class Real>
struct RowBlock {
  std::size_t rows = 0;
  const Real* response = nullptr;
  const Real* weights = nullptr;
  Real* predictors = nullptr;  ///< The linear predictors, which a result for each row replaces.
};

/// What sets a family apart, beyond its arithmetic.
struct FamilyTraits {
  std::size_t scales = 0;
  /// The log-likelihood is linear in the response, so rows with equal predictors can be averaged.
  bool linear = true;
  /// Rows with equal responses share a logarithm if they lie together.
  bool prefers_sorted = false;
  /// A bound on the curvature of a row of weight 1, which is never negative; 0 if there is none.
  double greatest_curvature = 0;
  /// Nanoseconds for a row's rough score and for its exact log-likelihood.
  double rough_cost = 0;
  double exact_cost = 0;
};

class Family {
 public:
  virtual ~Family() = default;

  virtual FamilyTraits traits() const = 0;
  /// Turns the response of the final, merged rows into what RowBlock::response is to hold.
  virtual void encode(std::span<double> response, std::span<const double> weights) = 0;

  /// Adds to Sums::value.
  virtual void add_value(const RowBlock<double>& block, const Scales& scales, Sums& sums) const = 0;
  /// Writes the scores, the log-likelihood's derivatives in the linear predictors, and adds to Sums::scale.
  virtual void score(const RowBlock<float>& block, const Scales& scales, Sums& sums) const = 0;
  /// In double precision it adds to Sums::value as well.
  virtual void score(const RowBlock<double>& block, const Scales& scales, Sums& sums) const = 0;
  /// Writes minus the second derivatives.
  virtual void curvature(const RowBlock<double>& block, const Scales& scales) const = 0;

  /// The log-likelihood, up to a constant, with its derivatives in the logs of the scales.
  virtual Sums finish(const Sums& sums, const Scales& scales) const = 0;
  /// About how many posterior standard deviations an error of 1 in every linear predictor is worth.
  virtual double sensitivity(const Scales& scales) const = 0;
};

std::unique_ptr<Family> make_family(FamilyChoice choice, const Observations& observations);

}  // namespace halfturn::regression
