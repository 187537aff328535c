// Extrapolates the smallest ESS in proportion to the length.
#include "run/ess_goal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/warnings.hpp"
#include "halfturn/summary.hpp"

namespace halfturn {
namespace {

/// In shorter chains the estimate can be far too high.
constexpr std::size_t shortest_judged = 100;
/// Chains that grow by this factor without doubling their ESS are not mixing.
constexpr std::size_t hopeless_growth = 16;

}  // namespace

std::optional<std::size_t> EssGoal::next_length(Fit& fit, Executor& executor) {
  const std::size_t length = fit.draws.length();
  if (length < std::min(shortest_judged, longest_)) return std::min(shortest_judged, longest_);
  const Summary summary = summarize(fit, executor);
  double ess = goal_;
  std::size_t worst = 0;
  for (std::size_t k = 0; k < summary.columns.size(); ++k) {
    // A column without an ESS, such as a constant, cannot be waited for.
    if (const double own = analysis::smallest_ess(summary.columns[k]); own < ess) {
      ess = own;
      worst = k;
    }
  }
  if (ess == goal_) return std::nullopt;
  if (ess >= 2 * gained_ess_) {
    gained_ess_ = ess;
    gained_length_ = std::max<std::size_t>(length, 1000);
  }
  const bool stalled = length >= hopeless_growth * gained_length_;
  if (stalled || length >= longest_) {
    fit.run.warnings.emplace_back(
        "ess_goal_not_reached",
        fmt::format("An ESS of {:.0f} was not reached: {} has {:.0f} after {} draws in each chain{}", goal_,
                    display_name(fit.draws.columns()[worst]), std::floor(ess), length,
                    stalled
                        ? ", and has stopped gaining. Look for several modes, or reparameterise the model."
                        : ", the most that a run can keep. Raise --thin, or use --keep."));
    return std::nullopt;
  }
  const double growth = std::clamp(1.05 * goal_ / ess, 1.1, 4.0);
  return std::min(longest_, static_cast<std::size_t>(std::ceil(growth * static_cast<double>(length))));
}

}  // namespace halfturn
