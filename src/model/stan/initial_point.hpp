// Initial values for some or all of a Stan model's parameters.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "model/stan/bridge.hpp"

namespace halfturn::stan {

/// Writes the parameters' values at an unconstrained point.
using Constrain = std::function<Failure(std::span<const double> x, std::span<double> values)>;

/// The unconstrained point for a JSON object of parameters, with NaN for those left out. Throws InputError.
std::vector<double> initial_point(const Bridge& bridge, std::string_view json, const Constrain& constrain);

}  // namespace halfturn::stan
