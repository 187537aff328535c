// Slopes that outnumber the rows, of which the data see only a subspace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/aligned.hpp"
#include "design/design.hpp"
#include "model/regression/likelihood.hpp"
#include "model/regression/prior.hpp"

namespace halfturn::regression {

/// Write the slopes as location + scale * w, with w standard normal under the prior. The likelihood depends
/// on w only through u = Q'w, where the orthonormal columns of Q span the scaled rows. So u is sampled, and
/// the rest of w is independent of it and keeps its prior.
class Subspace {
 public:
  /// Whether the reduction is exact and worth its price. The priors are those of the standardised slopes.
  static bool applies(const Design& design, std::span<const Prior> priors);

  /// Replaces the design's columns by those of u, and adds the priors' locations to the offset.
  Subspace(Design& design, std::span<const Scaling> scaling, std::span<const Prior> priors,
           std::vector<double>& offset);

  std::size_t rank() const { return rank_; }

  /// Draws the slopes, given u. Each draw's u and slopes start `stride` numbers after the last one's.
  void expand(const double* reduced, std::size_t reduced_stride, std::span<const std::uint64_t> seeds,
              double* slopes, std::size_t slopes_stride) const;
  /// The u of these slopes, of which any that are NaN count as their prior's location.
  std::vector<double> reduce(std::span<const double> slopes) const;

 private:
  std::vector<Prior> priors_;
  std::size_t rank_ = 0;
  std::size_t length_;           ///< The number of slopes, padded for vector loads.
  AlignedVector<double> basis_;  ///< The columns of Q.
};

}  // namespace halfturn::regression
