// Text for a terminal.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace halfturn::io {

/// Escapes control characters, bidirectional controls and invalid UTF-8, so that text from a file cannot
/// control the terminal. Line feeds and tabs stay if `keep_lines`.
std::string printable(std::string_view text, bool keep_lines = false);

/// Writes and flushes the text, through printable() if the stream is a terminal. Returns false on failure.
bool write_text(std::FILE* stream, std::string_view text);

/// One line for each sentence, opened by `prefix`.
template <class Strings>
std::string remarks(std::string_view prefix, const Strings& sentences) {
  std::string text;
  for (const std::string& sentence : sentences) text.append(prefix).append(printable(sentence, true)) += '\n';
  return text;
}

using Cells = std::vector<std::vector<std::string>>;

/// A line for each row, with the first column flush left and the others flush right.
std::vector<std::string> align(const Cells& rows);
/// Those lines as one text.
std::string aligned(const Cells& rows);

}  // namespace halfturn::io
