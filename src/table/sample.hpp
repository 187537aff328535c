// The first records of a table, from which its layout is inferred.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "table/number.hpp"
#include "table/records.hpp"

namespace halfturn {

/// The first lines of a source, split in one dialect.
struct Sample {
  static constexpr std::size_t max_record_count = 100;

  Records records;
  Dialect dialect;
  std::size_t end = 0;

  Sample(const std::string& head, std::size_t start, Dialect dialect_,
         std::size_t max_records = max_record_count)
      : dialect(std::move(dialect_)) {
    records.text = head;
    end = records.split(start, dialect, max_records);
  }

  std::size_t size() const { return records.size(); }
  std::size_t width(std::size_t record) const { return records[record].size(); }
  std::string_view cell(std::size_t record, std::size_t field) const {
    return trim(records.cell(record, field));
  }

  /// The cells with text. An empty first cell counts, since the header leaves an index column unnamed.
  std::size_t filled(std::size_t record) const {
    std::size_t count = 1;
    for (std::size_t field = 1; field < width(record); ++field) count += cell(record, field).empty() ? 0 : 1;
    return count;
  }

  bool has_number(std::size_t record) const {
    return std::ranges::any_of(records[record], [&](Records::Cell cell) {
      const std::string_view text = trim(records.view(cell));
      return text == "NA" || parse_number(text) || parse_number(text, ',');
    });
  }
};

}  // namespace halfturn
