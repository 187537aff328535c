// The whole of Halfturn's public interface.
#pragma once

#include "halfturn/abilities.hpp"
#include "halfturn/density.hpp"
#include "halfturn/error.hpp"
#include "halfturn/output.hpp"
#include "halfturn/regression.hpp"
#include "halfturn/sample.hpp"
#include "halfturn/summary.hpp"
#include "halfturn/table.hpp"
