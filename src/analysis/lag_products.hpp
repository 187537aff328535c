// Autocovariances at all lags at once, for chains that mix slowly.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace halfturn::analysis {

/// For each lag below `length`, the sum over chains and draws of each draw times the one that much later.
/// A chain starts at each multiple of `stride` in `values`.
std::vector<double> lag_products(std::span<const double> values, std::size_t length, std::size_t stride);

}  // namespace halfturn::analysis
