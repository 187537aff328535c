// Detects a row of totals by its numbers alone, for rows without a label and for data frames.
#pragma once

#include <span>
#include <string>

#include "design/frame.hpp"

namespace halfturn {

/// Throws InputError if one complete row is the sum of all other rows in each numeric column of `columns`, or
/// if the last row is in half of them. `columns` is sorted, and the frame's rows must have been selected.
void check_total_row(const Frame& frame, std::span<const std::string> columns);

}  // namespace halfturn
