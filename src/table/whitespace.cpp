// Splits text whose cells are separated by runs of whitespace, or are aligned in columns.
#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "table/records.hpp"

namespace halfturn {
namespace {

bool is_space(char character) { return character == ' ' || character == '\t'; }

Records::Cell make_cell(std::uint32_t begin, std::uint32_t size) { return {begin, size}; }

/// Appends the cells of the line at `begin`, and returns the offset of its end. Returns nothing if the line
/// has text at one of the `boundaries`.
std::optional<std::size_t> split_aligned_line(std::string_view text, std::size_t begin,
                                              std::span<const std::size_t> boundaries,
                                              std::vector<Records::Cell>& cells) {
  std::size_t offset = begin;
  std::size_t position = 0;
  for (std::size_t column = 0; column <= boundaries.size(); ++column) {
    const std::size_t limit = column < boundaries.size() ? boundaries[column] : SIZE_MAX;
    const std::size_t first = offset;
    for (; position < limit && !is_line_end(text[offset]); ++position) {
      for (++offset; is_continuation(text[offset]);) ++offset;
    }
    if (text[offset] != ' ' && !is_line_end(text[offset])) return std::nullopt;
    const std::string_view cell = trim(text.substr(first, offset - first));
    cells.push_back(make_cell(cell.data() - text.data(), cell.size()));
  }
  return offset;
}

/// The same for runs of whitespace. A quoted cell may contain whitespace, and "" or \" for a quote, as R
/// writes it. Returns nothing if a quote is not closed.
std::optional<std::size_t> split_spaced_line(std::span<char> text, std::size_t offset,
                                             std::vector<Records::Cell>& cells) {
  while (true) {
    while (is_space(text[offset])) ++offset;
    if (is_line_end(text[offset])) return offset;
    const bool is_quoted = text[offset] == '"';
    const std::size_t begin = is_quoted ? ++offset : offset;
    std::size_t end = begin;
    for (; is_quoted; text[end++] = text[offset++]) {
      if (offset + 1 >= text.size()) return std::nullopt;
      const bool is_escape = (text[offset] == '"' || text[offset] == '\\') && text[offset + 1] == '"';
      if (text[offset] == '"' || is_escape) {
        ++offset;
        if (!is_escape) break;
      }
    }
    const bool has_suffix = !is_space(text[offset]) && !is_line_end(text[offset]);
    // Two stray quotes would otherwise swallow the rows between them.
    if (has_suffix && std::any_of(&text[begin], &text[end], is_line_end)) return std::nullopt;
    while (!is_space(text[offset]) && !is_line_end(text[offset])) text[end++] = text[offset++];
    cells.push_back(make_cell(begin, end - begin));
  }
}

}  // namespace

std::size_t Records::split(std::size_t from, const Dialect& dialect, std::size_t max_records) {
  if (!dialect.collapses_whitespace) return split(from, dialect.delimiter, max_records);
  const std::size_t limit = text.size();
  text.append(text_padding, '\0');
  starts_.assign(1, 0);
  cells_.clear();
  while (from < limit && size() < max_records) {
    std::optional<std::size_t> end;
    if (!dialect.boundaries.empty()) end = split_aligned_line(text, from, dialect.boundaries, cells_);
    if (!end) {
      cells_.resize(starts_.back());
      end = split_spaced_line({text.data(), limit}, from, cells_);
    }
    if (!end) break;
    const std::span<const Cell> cells = std::span(cells_).subspan(starts_.back());
    if (!cells.empty() && !blank(cells)) starts_.push_back(cells_.size());
    cells_.resize(starts_.back());
    from = *end + 1;
  }
  return from;
}

}  // namespace halfturn
