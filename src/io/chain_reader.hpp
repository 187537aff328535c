// Reads one CmdStan CSV file, whoever wrote it.
#pragma once

#include <charconv>
#include <cstddef>
#include <filesystem>
#include <istream>
#include <map>
#include <string>
#include <vector>

#include "halfturn/fit.hpp"

namespace halfturn::io {

struct ChainFile {
  std::map<std::string, std::string> settings;  ///< From the comments of the form "key = value".
  std::vector<std::string> names;               ///< Of the model's columns.
  std::vector<double> values;                   ///< Rows as Draws holds them, without warm-up.
  ByPhase seconds;
  bool complete = true;  ///< False if it has fewer draws than its header promises.

  std::size_t length() const { return values.size() / (statistic_names.size() + names.size()); }

  /// Empty if the header lacks the key.
  std::string setting(const std::string& key) const {
    const auto found = settings.find(key);
    return found == settings.end() ? "" : found->second;
  }

  template <class Number>
  Number number(const std::string& key, Number otherwise) const {
    const std::string text = setting(key);
    std::from_chars(text.data(), text.data() + text.size(), otherwise);
    return otherwise;
  }
};

/// `name` is the file's, for messages. Throws InputError.
ChainFile read_chain(std::istream& input, const std::string& name);

}  // namespace halfturn::io
