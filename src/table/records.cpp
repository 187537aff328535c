// Splits delimited text into records and cells.
#include "table/records.hpp"

#include <algorithm>
#include <optional>

#include "table/separators.hpp"

namespace halfturn {
namespace {

bool is_padding(char character) { return character == ' ' || character == '\t' || character == '\0'; }

/// Reads a cell that may be in quotes, and turns doubled quotes into single ones in place. `separator` is the
/// first after the cell's start. Returns the one that ends the cell, or nothing if a quote is not closed.
std::optional<std::size_t> unquote(std::span<char> text, std::size_t separator, char delimiter,
                                   Records::Cell& cell) {
  std::size_t at = cell.begin;
  while (at < separator && is_padding(text[at])) ++at;
  const bool quoted = text[at] == '"';
  cell.begin = quoted ? ++at : at;
  cell.size = separator - at;
  if (!quoted) return separator;
  char* end = &text[at];
  while (at < text.size()) {
    if (text[at] == '"') {
      ++at;
      if (text[at] != '"') break;
    }
    *end++ = text[at++];
  }
  if (at == text.size()) return std::nullopt;
  for (separator = at; text[separator] != delimiter && !is_line_end(text[separator]);) ++separator;
  if (const std::string_view rest(&text[at], separator - at); !rest.empty() && !trim(rest).empty()) {
    // Two stray quotes would otherwise swallow the rows between them.
    if (std::any_of(&text[cell.begin], end, is_line_end)) return std::nullopt;
    end = std::ranges::copy(rest, end).out;
  }
  cell.size = end - &text[cell.begin];
  return separator;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
    if (text.starts_with(no_break_space)) text.remove_prefix(no_break_space.size());
    if (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
  }
  return text;
}

bool Records::blank(std::span<const Cell> cells) const {
  const bool starts_with_text =
      cells[0].size > 0 && text[cells[0].begin] > ' ' && text[cells[0].begin] <= '~';
  return !starts_with_text && std::ranges::all_of(cells, [&](Cell cell) { return trim(view(cell)).empty(); });
}

std::size_t Records::split(std::size_t from, char delimiter, std::size_t most) {
  const std::size_t limit = text.size();
  text.append(text_padding, '\0');
  char* const bytes = text.data();
  starts_.assign(1, 0);
  Separators separators;
  std::size_t record = from;
  std::size_t count = 0;
  for (std::size_t begin = from, scanned = from; scanned < limit; scanned += Separators::stretch) {
    cells_.resize(std::max(cells_.size(), count + Separators::stretch));
    Cell* const cells = cells_.data();
    for (std::size_t separator : separators.find(bytes, scanned, limit, delimiter)) {
      if (separator < begin) continue;  // It was within quotes.
      Cell& cell = cells[count++];
      cell.begin = begin;
      cell.size = separator - begin;
      if (static_cast<unsigned char>(bytes[begin]) <= '"') [[unlikely]] {
        const std::optional<std::size_t> end = unquote({bytes, limit}, separator, delimiter, cell);
        if (!end) return record;
        separator = *end;
      }
      begin = separator + 1;
      if (bytes[separator] == delimiter) [[likely]]
        continue;

      if (!blank({cells + starts_.back(), cells + count})) starts_.push_back(count);
      count = starts_.back();
      record = begin;
      if (size() == most) return record;
    }
  }
  return record;
}

}  // namespace halfturn
