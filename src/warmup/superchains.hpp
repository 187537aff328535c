// Groups of chains that start from one point, as nested R-hat needs them.
#pragma once

#include "warmup/pilot.hpp"

namespace halfturn {

/// Moves the chains of each superchain to one start, and records the groups. From here on chains may share
/// settings, but none may take another's position: nested R-hat asks whether each has forgotten this one.
void form_superchains(Pilots& pilots);

}  // namespace halfturn
