// Fits the head's change of variables to the curvature at the position 0.
#pragma once

#include "model/multilevel/density.hpp"

namespace halfturn::multilevel {

/// The sds of more levels than this are known too well for other parameters' coordinates to follow them.
inline constexpr std::size_t most_followed_levels = 200;

/// A map with no following part, for a head that `weight` observations inform.
HeadMap first_head_map(const Layout& layout, const Numbers& centre, double weight);

/// A map with the same centre, under which the density's curvature in the head is about 1. `density` is that
/// under `map`, which has no following part.
HeadMap whiten(const Layout& layout, const HeadMap& map, Density& density, Executor& executor);

/// Warps for the scales, sds and correlations that are poorly known, from the density along each through
/// `mode`.
std::vector<std::pair<Index, Warp>> find_warps(const Layout& layout, const HeadMap& map, Density& density,
                                               const Numbers& mode, Executor& executor);

}  // namespace halfturn::multilevel
