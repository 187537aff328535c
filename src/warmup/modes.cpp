// Clusters the ends of descents, confirms each cluster's lowest point, and takes its Laplace mass.
#include "warmup/modes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/iota.hpp"
#include "base/linear_algebra.hpp"
#include "base/text.hpp"

namespace halfturn {
namespace {

/// Dense near the ends, since a narrow mode has its barrier close by.
constexpr std::array segment_fractions{0.5, 0.25, 0.75, 0.1, 0.9, 0.02, 0.98};
/// In log density: the least rise above the higher end, and above the lower.
constexpr double min_hump = 0.1;
constexpr double min_barrier = 3;
constexpr std::size_t max_cluster_count = 8;
constexpr int max_restarts = 4;
/// A restarted descent that gains less log density than this was already at the mode.
constexpr double max_restart_gain = 0.05;
constexpr int max_newton_steps = 6;
/// Beyond this dimension, a mode's volume comes from a diagonal approximation of its Hessian.
constexpr Index max_hessian_dimension = 1000;
/// The gap in log mass within which a mode is major. It allows for the error of Laplace's approximation.
constexpr double major_log_mass_gap = 8;

Task<bool> are_separate(Chain& chain, const Descent& one, const Descent& other, const Vector& scales) {
  // Descents that converged to one mode lie well within an sd of each other.
  if ((one.x - other.x).cwiseQuotient(scales).cwiseAbs().maxCoeff() < 1) co_return false;
  co_return co_await are_separated_by_barrier(chain, one, other);
}

/// Takes Newton steps until `mode` is stationary, and sets its mass. Returns false unless the Hessian is
/// positive definite there.
Task<bool> confirm_by_hessian(Chain& chain, Mode& mode, const Vector& scales) {
  Descent& point = mode.point;
  for (int step = 0; step < max_newton_steps; ++step) {
    Matrix hessian = co_await hessian_by_differences(chain, point.x, scales);
    const std::optional<InverseFactor> inverse = invert_hessian(hessian);
    if (!inverse || inverse->was_repaired) break;
    const Vector whitened = inverse->factor.transpose() * Vector(scales.cwiseProduct(point.gradient));
    mode.log_mass = (inverse->factor.diagonal().array() * scales.array()).log().sum() - point.potential;
    if (whitened.squaredNorm() < 2 * max_restart_gain) co_return true;
    const Vector direction = -scales.cwiseProduct(inverse->factor * whitened);
    const bool moved = co_await line_search(chain, point, direction, false);
    if (!moved) break;
  }
  co_return false;
}

Task<std::optional<Mode>> confirm_mode(Chain& chain, Descent point) {
  for (int restart = 0; restart < max_restarts; ++restart) {
    const Vector scales = co_await equilibrate(chain, point.x);
    Path path = co_await descend_lbfgs(chain, point.x, scales);
    const double gain = point.potential - path.back().potential;
    point = std::move(path.back());
    if (!point.converged || gain > max_restart_gain) continue;
    Mode mode{point, scales.array().log().sum() - point.potential};
    if (chain.dimension() > max_hessian_dimension) co_return mode;
    const bool is_confirmed = co_await confirm_by_hessian(chain, mode, scales);
    if (is_confirmed) co_return mode;
    break;
  }
  co_return std::nullopt;
}

/// For each converged point, the index of the lowest point that no barrier separates from it.
Task<std::vector<std::optional<std::size_t>>> find_clusters(Chain& chain, const std::vector<Descent>& points,
                                                            const Vector& scales) {
  std::vector<std::size_t> order(points.size());
  fill_consecutive(order, 0);
  std::erase_if(order, [&](std::size_t k) { return !points[k].converged; });
  std::ranges::stable_sort(order, {}, [&](std::size_t k) { return points[k].potential; });
  std::vector<std::optional<std::size_t>> leaders(points.size());
  std::vector<std::size_t> distinct;
  for (const std::size_t k : order) {
    for (std::size_t cluster = 0; cluster < distinct.size() && !leaders[k]; ++cluster) {
      const bool is_separate = co_await are_separate(chain, points[k], points[distinct[cluster]], scales);
      if (!is_separate) leaders[k] = distinct[cluster];
    }
    if (!leaders[k] && distinct.size() < max_cluster_count) leaders[k] = distinct.emplace_back(k);
  }
  co_return leaders;
}

Task<ModeSurvey> survey_on_chain(Chain& chain, const std::vector<Descent>& ends, const Vector& scales) {
  ModeSurvey survey{.mode_indices = std::vector<std::optional<std::size_t>>(ends.size())};
  const auto clusters = co_await find_clusters(chain, ends, scales);
  std::vector<std::size_t> leaders;
  for (std::size_t k = 0; k < ends.size(); ++k) {
    if (clusters[k] == k) leaders.push_back(k);
  }
  if (leaders.size() < 2) co_return survey;

  std::vector<Mode> confirmed(ends.size());
  std::vector<Descent> points(ends.size());
  for (const std::size_t k : leaders) {
    std::optional<Mode> mode = co_await confirm_mode(chain, ends[k]);
    if (mode) points[k] = (confirmed[k] = *std::move(mode)).point;
  }
  const auto merged = co_await find_clusters(chain, points, scales);
  std::erase_if(leaders, [&](std::size_t k) { return merged[k] != k; });
  std::ranges::stable_sort(leaders, std::greater(), [&](std::size_t k) { return confirmed[k].log_mass; });
  // A diagonal approximation errs in each coordinate.
  const double gap =
      major_log_mass_gap + (chain.dimension() > max_hessian_dimension ? std::sqrt(chain.dimension()) : 0);
  for (const std::size_t k : leaders) {
    survey.modes.push_back(confirmed[k]);
    survey.modes.back().is_major = confirmed[k].log_mass > survey.modes.front().log_mass - gap;
  }
  for (std::size_t k = 0; k < ends.size(); ++k) {
    if (clusters[k] && merged[*clusters[k]])
      survey.mode_indices[k] = std::ranges::find(leaders, *merged[*clusters[k]]) - leaders.begin();
  }
  co_return survey;
}

}  // namespace

Task<bool> are_separated_by_barrier(Chain& chain, const Descent& one, const Descent& other) {
  const auto [lower, higher] = std::minmax(one.potential, other.potential);
  const double threshold = std::max(higher + min_hump, lower + min_barrier);
  for (const double fraction : segment_fractions) {
    const Vector between = one.x + fraction * (other.x - one.x);
    const double potential = co_await chain.value(between);
    if (potential > threshold) co_return true;
  }
  co_return false;
}

ModeSurvey survey_modes(Ensemble& ensemble, const std::vector<Descent>& ends, const Vector& scales) {
  ModeSurvey survey;
  ensemble.run_rejecting_errors([&](Chain& chain) -> Task<> {
    if (chain.index == 0) survey = co_await survey_on_chain(chain, ends, scales);
  });
  return survey;
}

std::optional<Message> ModeSurvey::make_warning() const {
  if (modes.size() < 2) return std::nullopt;
  const double gap = modes[0].log_mass - modes[1].log_mass;
  if (modes[1].is_major) {
    return Message(
        "multiple_modes",
        fmt::format(
            "The posterior has separate modes, of which the second largest has about {:.2g} times the "
            "mass of the largest, so do not trust the fraction of draws in each. If they differ only "
            "in labels or signs, constrain the parameters to one; otherwise fit each with --init.",
            std::exp(-gap)));
  }
  return Message(
      "minor_modes",
      fmt::format(
          "Optimizer runs from different starts ended in {}. Chains without initial values started in "
          "the largest, which has about exp({:.0f}) times the mass of the next. A larger mode may remain "
          "unseen: check that the estimates make sense, and try other starts with --init.",
          counted(modes.size(), "local mode"), gap));
}

}  // namespace halfturn
