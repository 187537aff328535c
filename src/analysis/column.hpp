// Summarises one column of draws.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "analysis/mixing.hpp"
#include "analysis/ranks.hpp"
#include "halfturn/summary.hpp"

namespace halfturn::analysis {

/// A shorter chain may stand still through bad luck.
inline constexpr std::size_t fewest_draws_to_be_stuck = 20;

/// What all columns of a fit share.
struct Layout {
  Layout(std::size_t chains, std::size_t length, std::size_t superchains);

  std::size_t chains;
  std::size_t length;
  std::size_t superchains;     ///< 0 unless R-hat is nested.
  std::size_t split_count;     ///< The draws in half-chains: a chain of odd length loses its middle one.
  std::vector<double> scores;  ///< normal_scores(split_count).
};

/// Owns the scratch memory, so use one for each thread.
class ColumnAnalyser {
 public:
  explicit ColumnAnalyser(const Layout& layout);

  /// `draws` is [chain][draw], and is overwritten.
  ColumnSummary summarize(std::span<double> draws);

  /// For each chain, whether it stood still in a column in a way that only a stuck chain explains.
  const std::vector<bool>& stuck() const { return stuck_; }

 private:
  Undefined inspect_chains(std::span<const double> draws, bool constant);
  void move_middles_last(std::span<double> draws);
  void add_rank_diagnostics(ColumnSummary& summary);
  template <class Transform>
  double ess_of(std::span<const double> draws, Transform transform);

  const Layout& layout_;
  Ranks ranks_;
  std::optional<Mixing> mixing_;  ///< Of the half-chains; absent if they are too short.
  std::vector<double> scores_;
  std::vector<double> middles_;
  std::vector<bool> stuck_;
};

}  // namespace halfturn::analysis
