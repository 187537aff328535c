// R-hat and the effective sample size of chains of equal length (Vehtari et al. 2021, arXiv:1903.08008).
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "analysis/sums.hpp"
#include "base/aligned.hpp"

namespace halfturn::analysis {

/// Holds one quantity's chains, each less its mean. Call load(), then ask.
class Mixing {
 public:
  /// At least two chains of at least two draws.
  Mixing(std::size_t chains, std::size_t length);

  /// Takes transform(x) for each x of `draws`, which start with [chain][draw].
  template <class Transform>
  void load(std::span<const double> draws, Transform transform) {
    products_.assign(lags_at_once, 0);
    for (std::size_t chain = 0; chain < means_.size(); ++chain) {
      const double* from = &draws[chain * length_];
      double* to = centred(chain);
      // Measured from the first draw, a constant chain has exactly no variance.
      const double first = transform(from[0]);
      const double mean =
          first + sum_of(length_, [=](std::size_t i) { return transform(from[i]) - first; }) / length_;
      std::transform(from, from + length_, to, [=](double x) { return transform(x) - mean; });
      means_[chain] = mean;
      add_products(chain, 0);
    }
    within_ = products_[0] / (means_.size() * (length_ - 1));
  }

  /// NaN if all values are equal.
  double rhat() const;
  /// Compares `superchains` equal groups of neighbouring chains (Margossian et al. 2024, arXiv:2110.13017).
  double nested_rhat(std::size_t superchains) const;
  /// At most S log10(S) for S draws; S if all values are equal.
  double ess();

 private:
  static constexpr std::size_t lags_at_once = 8;
  static constexpr std::size_t margin = 8;  ///< Zeros on either side of a chain, so that sums may overrun it.

  double* centred(std::size_t chain) { return &values_[margin + chain * stride_]; }
  void add_products(std::size_t chain, std::size_t first_lag);
  double lag_product(std::size_t lag);

  std::size_t length_;
  std::size_t stride_;
  AlignedVector<double> values_;
  std::vector<double> means_;
  double within_ = 0;             ///< The chains' mean variance.
  std::vector<double> products_;  ///< lag_product() for the lags reached so far.
};

}  // namespace halfturn::analysis
