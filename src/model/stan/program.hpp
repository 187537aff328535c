// A Stan program with its data, as either engine takes it.
#pragma once

#include <string>

#include "halfturn/stan.hpp"
#include "model/stan/source.hpp"
#include "model/stan/syntax.hpp"

namespace halfturn::stan {

struct Program {
  Source source;
  Syntax syntax;
  StanOptions options;  ///< With its data in standard JSON.
};

}  // namespace halfturn::stan
