// Decodes UTF-8.
#pragma once

#include <cstddef>
#include <string_view>

namespace halfturn {

struct CodePoint {
  char32_t value = 0;
  std::size_t size = 0;  ///< In bytes; 0 if they are not valid UTF-8.
};

/// The first character of a text that is not empty.
inline CodePoint decode_utf8(std::string_view text) {
  const unsigned char lead = text[0];
  if (lead < 0x80) return {lead, 1};
  const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < size) return {};
  char32_t value = lead & (0x7F >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xC0) != 0x80) return {};
    value = value << 6 | (byte & 0x3F);
  }
  const bool is_overlong = (size == 3 && value < 0x800) || (size == 4 && value < 0x10000);
  if (is_overlong || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF)) return {};
  return {value, size};
}

inline bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t size = decode_utf8(text).size;
    if (size == 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

}  // namespace halfturn
