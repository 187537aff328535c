// Starts for a posterior whose mass is not at its mode, such as a hierarchical one.
#pragma once

#include <vector>

#include "warmup/descent.hpp"

namespace halfturn {

/// A point of a descent, with the volume around it as far as a diagonal Gaussian shows.
struct Waypoint {
  Descent point;
  Vector scales;
  double log_mass = 0;
};
using Waypoints = std::vector<Waypoint>;

/// Weighs every point of each chain's path. The ensemble must have the identity reference.
std::vector<Waypoints> weigh_paths(Ensemble& ensemble, const std::vector<Path>& paths);

/// Whether no point on the way clearly outweighs the modes at the paths' ends.
bool mass_is_at_modes(const std::vector<Waypoints>& paths);

/// Puts each chain at the first point of its path that is in the race, and sets a diagonal reference. Further
/// on, a descent gains height by shrinking some scale to nothing, and a chain would take long to climb out.
/// A path with no such point is left out, unless `keep_every_path`.
void start_on_paths(Ensemble& ensemble, const std::vector<Waypoints>& paths, bool keep_every_path);

}  // namespace halfturn
