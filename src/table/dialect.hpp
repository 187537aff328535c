// Infers from its first lines how a table separates cells, and which line is its header.
#pragma once

#include <cstddef>
#include <string>

#include "table/sample.hpp"

namespace halfturn {

struct SplitHead {
  Sample sample;
  std::size_t header = 0;  ///< The index of a record, unless the sample is empty.
  std::size_t body = 0;    ///< The offset of the text after the header and any ruler line below it.
};

/// `head` is the first lines of a table, and `delimiter` is 0 if it is to be inferred.
SplitHead split_head(const std::string& head, char delimiter);

}  // namespace halfturn
