// Makes users' text safe to print.
#include "io/text.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/utf8.hpp"

namespace halfturn::io {
namespace {

/// DEL and the C1 controls, Unicode's Bidi_Control characters, and the line and paragraph separators.
bool is_extended_control(char32_t code) {
  return (code >= 0x7F && code <= 0x9F) || code == 0x061C || code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string printable(std::string_view text, bool keep_lines) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, size] = decode_utf8(text);
    if (size == 0 || (code < ' ' && !(keep_lines && (code == '\n' || code == '\t')))) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else if (is_extended_control(code)) {
      // JSON may contain these unescaped, and stays valid with this notation.
      shown += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
    } else {
      shown += text.substr(0, size);
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return shown;
}

bool write_text(std::FILE* stream, std::string_view text) {
  std::string escaped;
  if (isatty(fileno(stream)) != 0) text = escaped = printable(text, true);
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

std::vector<std::string> align(const Cells& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], characters(row[k]));
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string& line = lines.emplace_back(row[0]).append(widths[0] - characters(row[0]), ' ');
    for (std::size_t k = 1; k < row.size(); ++k)
      line.append(2 + widths[k] - characters(row[k]), ' ').append(row[k]);
  }
  return lines;
}

std::string aligned(const Cells& rows) {
  std::string text;
  for (const std::string& line : align(rows)) text += line + '\n';
  return text;
}

}  // namespace halfturn::io
