// Writes a double as the shortest text that reads back to it.
#pragma once

#include <cstddef>

namespace halfturn::io {

/// write_number() may touch this many bytes, which is more than it keeps.
inline constexpr std::size_t number_room = 26;

/// Returns the end of the text. Sizes below 1e-4 or from 1e15 up mostly take an exponent.
char* write_number(char* out, double value);

}  // namespace halfturn::io
