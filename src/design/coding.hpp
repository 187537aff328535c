// Records how a formula was applied, so that it can be applied to new data in the same way.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "design/build.hpp"
#include "design/evaluate.hpp"

namespace halfturn {

/// How the text of a column's cells becomes labels: as it is, or with "12.0" as "12".
enum class LabelMode { verbatim, trimmed };

struct Coding {
  std::string formula;
  std::vector<std::string> dot;  ///< The columns that its dot stood for.
  DesignOptions options;
  Levels levels;                            ///< Of each factor, by its label.
  Levels groups;                            ///< Of each grouping.
  std::map<std::string, LabelMode> labels;  ///< By column. The labels of other columns are their numbers.
  Constants constants;
  std::string table;  ///< JSON from record_origin(); only written, and only by a fit.

  /// Throws InputError if some text is not UTF-8.
  std::string to_json() const;
  /// Throws InputError.
  static Coding from_json(std::string_view text);
};

/// The place of each of `levels` among the `fitted` ones, or -1. If `levels` were made from numbers without
/// their text, one also matches the only fitted level that spells the same number.
std::vector<std::int32_t> match_levels(std::span<const std::string> levels,
                                       std::span<const std::string> fitted, bool are_numbers);

}  // namespace halfturn
