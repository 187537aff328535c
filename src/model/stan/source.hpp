// The text of a Stan program and of the files that it includes, and their tokens.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace halfturn::stan {

struct Location {
  std::size_t file = 0;  ///< An index into Source::paths.
  std::size_t line = 0;
};

struct Token {
  enum class Kind { word, number, string, symbol };

  Kind kind;
  std::string text;  ///< A string's is without its quotes.
  Location location;
};

struct Source {
  std::vector<std::filesystem::path> paths;          ///< The program's file, then each included file.
  std::vector<std::filesystem::path> include_paths;  ///< In search order, with the program's directory last.
  std::string text;
  std::map<std::string, std::string> includes;  ///< The text of each included file, by its `#include` name.
  std::vector<Token> tokens;                    ///< With each `#include` expanded.

  /// Such as "line 3 of model.stan".
  std::string format_location(Location location) const;
};

/// Resolves `#include` as stanc does, and leaves a missing or recursive one for stanc to report. Throws
/// InputError.
Source read_source(const std::filesystem::path& file, std::span<const std::filesystem::path> include_paths);

}  // namespace halfturn::stan
