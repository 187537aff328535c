// Walks through the body of a table in pieces that are read and split in parallel.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "halfturn/executor.hpp"
#include "table/layout.hpp"
#include "table/records.hpp"

namespace halfturn {

struct Chunk {
  Records records;
  std::vector<double> numbers;  ///< For each field that is read as numbers, its value in each record.
  std::vector<char> has_word;   ///< For each such field, whether one of its cells is no number.
  std::size_t begin = 0;        ///< The offset in the source of the first record...
  std::size_t end = 0;          ///< ...and of what follows the last.
  std::size_t text_offset = 0;  ///< That of `records.text`.
  bool has_total_label = false;
};

/// Some lines of the body: from the start of a record to the first line end at or after `through`. A record
/// that is still open there belongs to the next stretch.
struct Stretch {
  std::size_t begin = 0;
  std::size_t through = 0;
  std::size_t rows_before = 0;  ///< For messages.
};

struct StretchRead {
  std::size_t rows = 0;
  std::size_t end = 0;  ///< Where the next stretch begins.
  bool has_total_label = false;
  bool ends_with_summary_label = false;
};

/// Hands `consume` the stretch's rows in order, a few chunks at a time, with the fields at `numeric`
/// converted. Throws InputError at the first row whose cells do not match the header.
StretchRead for_each_chunk(const TableSource& source, const TableLayout& layout, const Stretch& stretch,
                           std::span<const std::size_t> numeric, Executor& executor,
                           const std::function<void(std::span<const Chunk>)>& consume);

}  // namespace halfturn
