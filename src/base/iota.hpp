// Consecutive values in a range.
#pragma once

#include <ranges>

namespace halfturn {

/// std::ranges::iota, which the standard library of the arm64 and Clang builds lacks.
template <std::ranges::range Range, class Value>
void fill_consecutive(Range&& range, Value first) {
  for (auto& element : range) element = first++;
}

}  // namespace halfturn
