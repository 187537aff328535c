// Finds quantiles and the smallest few of a row's draws, without sorting them all.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/ranks.hpp"

namespace halfturn::prediction {

/// Owns scratch memory, so use one for each thread.
class Selection {
 public:
  /// Takes finite values, which must outlive the questions about them.
  void take(std::span<const double> values);

  double lowest() const { return lowest_; }
  double highest() const { return highest_; }
  /// Replaces each probability by its quantile, interpolated as in R and NumPy.
  void quantiles(std::span<double> probabilities);
  /// In rising order.
  std::span<const double> smallest(std::size_t count);

 private:
  static constexpr std::size_t buckets = 512;

  std::size_t bucket_of_rank(std::size_t rank) const;
  /// Copies the values of the buckets `first` to `last` into chosen_.
  void gather(std::size_t first, std::size_t last);

  std::span<const double> values_;
  double lowest_ = 0;
  double highest_ = 0;
  std::vector<std::uint16_t> keys_;                  ///< Each value's bucket, of equal widths.
  std::array<std::uint32_t, buckets + 1> starts_{};  ///< How many values lie in earlier buckets.
  std::vector<double> room_;
  std::span<double> chosen_;
  analysis::Ranks ranks_;
};

}  // namespace halfturn::prediction
