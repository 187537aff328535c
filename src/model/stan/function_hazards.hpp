// The calls of built-in functions that a release of stanli may compute wrongly.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "model/stan/extents.hpp"
#include "model/stan/hazards.hpp"

namespace halfturn::stan {

/// A noun phrase for the call, or none if it is safe.
std::optional<std::string> find_function_hazard(const std::string& name, std::span<const Extents> arguments,
                                                StanliSeries series);

}  // namespace halfturn::stan
