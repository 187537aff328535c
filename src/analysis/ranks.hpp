// Sorts a column's draws once, and reads quantiles and normal scores of ranks from the result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace halfturn::analysis {

/// The normal score of every rank that `count` values can have, ties averaged: entry k is for rank
/// r = 1 + k/2, and is the normal quantile of (r - 3/8) / (count + 1/4).
std::vector<double> normal_scores(std::size_t count);

class Ranks {
 public:
  /// The values are finite, and lie between `lowest` and `highest`, which differ.
  void sort(std::span<const double> values, double lowest, double highest);

  std::span<const double> sorted() const { return sorted_; }
  /// Interpolates linearly, as R and NumPy do by default.
  double quantile(double probability) const;

  /// Forgets all but the first `count` of the values given to sort().
  void keep_first(std::size_t count);
  /// Replaces the values by their distances from the median.
  void fold();
  /// Writes each value's entry of `scores`, in the order in which the values were given.
  void normalize(std::span<const double> scores, std::span<double> normalized);

 private:
  void sort_by_key(std::span<const double> values, double lowest, double highest);

  /// An item is a coarse key in the high half, and the value's place in the input in the low half.
  std::vector<std::uint64_t> items_;
  std::vector<std::uint64_t> spare_;
  std::vector<std::uint32_t> counts_;
  std::vector<std::uint32_t> targets_;
  std::vector<double> sorted_;
  std::vector<double> distances_;
};

}  // namespace halfturn::analysis
