// Weighs the points of descents by height and volume.
#include "warmup/waypoints.hpp"

#include <algorithm>
#include <utility>

namespace halfturn {
namespace {

double weightiest(const std::vector<Waypoints>& paths, bool (*counts)(const Descent&)) {
  double log_mass = -INFINITY;
  for (const Waypoints& path : paths) {
    for (const Waypoint& each : path) {
      if (counts(each.point)) log_mass = std::max(log_mass, each.log_mass);
    }
  }
  return log_mass;
}

}  // namespace

std::vector<Waypoints> weigh_paths(Ensemble& ensemble, const std::vector<Path>& paths) {
  std::vector<Waypoints> weighed(paths.size());
  ensemble.run([&](Chain& chain) -> Task<> {
    if (chain.index >= paths.size()) co_return;
    for (const Descent& point : paths[chain.index]) {
      Vector scales = co_await equilibrate(chain, point.x);
      const double log_mass = scales.array().log().sum() - point.potential;
      weighed[chain.index].push_back({point, std::move(scales), log_mass});
    }
  });
  return weighed;
}

bool mass_is_at_modes(const std::vector<Waypoints>& paths) {
  return weightiest(paths, [](const Descent& point) { return point.converged; }) + 3 >
         weightiest(paths, [](const Descent&) { return true; });
}

void start_on_paths(Ensemble& ensemble, const std::vector<Waypoints>& paths, bool keep_every_path) {
  // It allows for the error of a diagonal estimate of volume.
  const double negligible_gap = 25 + static_cast<double>(ensemble.dimension());
  const double heaviest = weightiest(paths, [](const Descent&) { return true; });
  std::vector<const Waypoint*> starts;
  for (const Waypoints& path : paths) {
    const double enough =
        (keep_every_path ? std::ranges::max(path, {}, &Waypoint::log_mass).log_mass : heaviest) -
        negligible_gap;
    const auto first =
        std::ranges::find_if(path, [&](const Waypoint& each) { return each.log_mass >= enough; });
    if (first != path.end()) starts.push_back(&*first);
  }
  Eigen::ArrayXd log_scales = Eigen::ArrayXd::Zero(ensemble.dimension());
  for (const Waypoint* start : starts) log_scales += start->scales.array().log() / starts.size();
  for (Chain& chain : ensemble.chains()) chain.state.x = starts[chain.index % starts.size()]->point.x;
  ensemble.set_reference(low_rank_reference(starts.front()->point.x, log_scales.exp()));
}

}  // namespace halfturn
