// The estimates and diagnostics of one column, defined as in ArviZ.
#include "analysis/column.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "analysis/sums.hpp"

namespace halfturn::analysis {
namespace {

constexpr std::size_t fewest_draws = 4;

/// Turns a double's bits into an integer of the same order, and back.
std::int64_t flip(std::int64_t bits) {
  return bits ^ ((bits >> 63) & std::numeric_limits<std::int64_t>::max());
}

/// Compares integers, which vectorises; a NaN counts as beyond infinity.
std::pair<double, double> extremes(std::span<const double> values) {
  auto lowest = std::numeric_limits<std::int64_t>::max();
  auto highest = std::numeric_limits<std::int64_t>::min();
  for (const double& value : values) {
    const std::int64_t ordered = flip(std::bit_cast<std::int64_t>(value));
    lowest = std::min(lowest, ordered);
    highest = std::max(highest, ordered);
  }
  return {std::bit_cast<double>(flip(lowest)), std::bit_cast<double>(flip(highest))};
}

/// Centres the draws and brings them near 1, so that no power of them overflows or underflows.
/// Returns their mean and the unit.
std::pair<double, double> standardize(std::span<double> draws, double median, double largest) {
  const double unit = std::ldexp(1.0, std::clamp(std::ilogb(largest), -1000, 1000));
  const double inverse = 1 / unit;
  for (double& draw : draws) draw = draw * inverse - median * inverse;
  const double shift = mean_of(draws);
  for (double& draw : draws) draw -= shift;
  return {median + shift * unit, unit};
}

}  // namespace

Layout::Layout(std::size_t chains, std::size_t length, std::size_t superchains)
    : chains(chains),
      length(length),
      superchains(superchains),
      split_count(chains * (length - length % 2)),
      scores(normal_scores(split_count)) {}

ColumnAnalyser::ColumnAnalyser(const Layout& layout)
    : layout_(layout), scores_(layout.split_count), stuck_(layout.chains) {
  if (layout.length >= fewest_draws) mixing_.emplace(2 * layout.chains, layout.length / 2);
}

Undefined ColumnAnalyser::inspect_chains(std::span<const double> draws, bool constant) {
  if (!mixing_) return Undefined::too_few_draws;
  if (constant) return Undefined::constant;
  std::size_t still = 0;
  for (std::size_t chain = 0; chain < layout_.chains; ++chain) {
    const std::span own = draws.subspan(chain * layout_.length, layout_.length);
    if (std::ranges::adjacent_find(own, std::not_equal_to()) != own.end()) continue;
    ++still;
    // A count or an indicator may well keep one value all through a chain.
    if (layout_.length >= fewest_draws_to_be_stuck && own[0] != std::round(own[0])) stuck_[chain] = true;
  }
  return still == layout_.chains ? Undefined::constant_in_each_chain : Undefined::no;
}

/// Leaves the half-chains side by side at the front.
void ColumnAnalyser::move_middles_last(std::span<double> draws) {
  if (layout_.length % 2 == 0) return;
  middles_.clear();
  std::size_t kept = 0;
  for (std::size_t chain = 0, from = 0; chain < layout_.chains; ++chain) {
    for (std::size_t draw = 0; draw < layout_.length; ++draw, ++from) {
      if (draw == layout_.length / 2) {
        middles_.push_back(draws[from]);
      } else {
        draws[kept++] = draws[from];
      }
    }
  }
  std::ranges::copy(middles_, draws.begin() + kept);
}

template <class Transform>
double ColumnAnalyser::ess_of(std::span<const double> draws, Transform transform) {
  mixing_->load(draws, transform);
  return mixing_->ess();
}

void ColumnAnalyser::add_rank_diagnostics(ColumnSummary& summary) {
  const auto rhat_of_ranks = [this] {
    ranks_.normalize(layout_.scores, scores_);
    mixing_->load(scores_, [](double x) { return x; });
    return layout_.superchains == 0 ? mixing_->rhat() : mixing_->nested_rhat(layout_.superchains);
  };
  ranks_.keep_first(layout_.split_count);
  const double bulk_rhat = rhat_of_ranks();
  summary.ess_bulk = mixing_->ess();
  ranks_.fold();
  summary.rhat = std::fmax(bulk_rhat, rhat_of_ranks());
}

ColumnSummary ColumnAnalyser::summarize(std::span<double> draws) {
  if (draws.empty()) return {.undefined = Undefined::too_few_draws};
  const auto [lowest, highest] = extremes(draws);
  if (!std::isfinite(lowest) || !std::isfinite(highest)) return {.undefined = Undefined::not_finite};
  ColumnSummary summary{.undefined = inspect_chains(draws, lowest == highest)};
  if (lowest == highest) {
    summary.mean = summary.q5 = summary.median = summary.q95 = lowest;
    if (draws.size() > 1) summary.sd = 0;
    return summary;
  }

  move_middles_last(draws);
  ranks_.sort(draws, lowest, highest);
  summary.q5 = ranks_.quantile(0.05);
  summary.median = ranks_.quantile(0.5);
  summary.q95 = ranks_.quantile(0.95);
  const bool defined = summary.undefined == Undefined::no;
  if (defined) {
    add_rank_diagnostics(summary);
    const auto ess_below = [&](double cut) {
      return ess_of(draws, [cut](double x) { return x <= cut ? 1.0 : 0.0; });
    };
    summary.ess_tail = std::min(ess_below(summary.q5), ess_below(summary.q95));
  }

  const auto [mean, unit] = standardize(draws, summary.median, std::max(-lowest, highest));
  const std::size_t count = draws.size();
  const double second = sum_of(count, [&](std::size_t i) { return square(draws[i]); }) / count;
  summary.mean = mean;
  summary.sd = unit * std::sqrt(second * count / (count - 1));
  if (defined) {
    const double spread =
        sum_of(count, [&](std::size_t i) { return square(square(draws[i]) - second); }) / count;
    summary.mcse_mean = summary.sd / std::sqrt(ess_of(draws, [](double x) { return x; }));
    summary.mcse_sd = unit * std::sqrt(spread / ess_of(draws, [](double x) { return x * x; }) / second / 4);
  }
  return summary;
}

}  // namespace halfturn::analysis
