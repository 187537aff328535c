// Writes rows of doubles as comma-separated text that reads back to the same bits.
#pragma once

#include <cstddef>
#include <span>

#include "io/number.hpp"

namespace halfturn::io {

/// Writes `values` in lines of `width`, the first of which already has `column` cells. Touches at most
/// number_room bytes for each value, and returns the end of the text.
char* write_number_rows(char* out, std::span<const double> values, std::size_t width, std::size_t column);

}  // namespace halfturn::io
