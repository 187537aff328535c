// Finds the constructs that a release of stanli may compute wrongly. Each rule covers a kind of fault that a
// later release's changelog records as fixed, and errs on the side of reporting.
#pragma once

#include <optional>
#include <string>

#include "model/stan/shapes.hpp"
#include "model/stan/syntax.hpp"

namespace halfturn::stan {

struct Hazard {
  std::string construct;  ///< A noun phrase, such as "a while loop".
  Location location;
};

/// The releases of stanli, grouped by what can be done about their faults.
enum class StanliSeries {
  switchable,    ///< Through 0.26. Environment variables disable the passes that miscompile loops.
  unswitchable,  ///< 0.27 to 0.35. Those passes always run.
  rewritten,     ///< 0.36 to 0.46. A new runtime, with faults in some functions.
  current,       ///< 0.47 and later.
};

/// The program must have passed stanc.
std::optional<Hazard> find_hazard(const Syntax& syntax, const CheckedData& data, StanliSeries series);

}  // namespace halfturn::stan
