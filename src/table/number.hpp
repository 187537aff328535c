// Turns cells into numbers.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "table/records.hpp"

namespace halfturn {

/// The nearest double, if all of the text is a number with the given decimal mark. Inf and NaN count.
std::optional<double> parse_number(std::string_view text, char decimal = '.');

/// How the cells of one file are written.
struct Spelling {
  char decimal = '.';
  std::vector<std::string> missing{"", "NA"};

  /// The value of a cell in a column of numbers: NaN if it is missing, nothing if it is a word.
  std::optional<double> number(std::string_view cell) const;
};

/// Whether the text stands for a missing value among numbers, though it could be a level among words.
bool is_missing_number(std::string_view text);

/// Converts the cells at `places` in each record, and writes them place by place to `numbers`. A place that
/// has a word gets a 1 in `has_word`, and its numbers are then undefined.
void convert_numbers(const Records& records, std::span<const std::size_t> places, const Spelling& spelling,
                     std::span<double> numbers, std::span<char> has_word);

}  // namespace halfturn
