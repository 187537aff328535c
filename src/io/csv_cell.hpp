// Cells of a CSV file that people will open in a spreadsheet.
#pragma once

#include <array>
#include <cmath>
#include <string>
#include <string_view>

#include "io/number.hpp"

namespace halfturn::io {

/// Quoted, and with an apostrophe before any text that a spreadsheet would run as a formula.
inline std::string text_cell(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  const bool formula =
      start != std::string_view::npos && std::string_view("=+-@").find(text[start]) != std::string_view::npos;
  std::string cell = formula ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

/// The shortest text that reads back to the number, or NA.
inline void append_number(std::string& text, double value) {
  std::array<char, number_room> digits{};
  if (std::isnan(value)) {
    text += "NA";
  } else {
    text.append(digits.data(), write_number(digits.data(), value));
  }
}

}  // namespace halfturn::io
