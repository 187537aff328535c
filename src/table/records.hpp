// Splits delimited text into records and cells.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace halfturn {

static_assert(std::endian::native == std::endian::little, "text is scanned a word at a time");

/// This many bytes after the text of Records can be read, so that cells can be loaded as whole words.
constexpr std::size_t text_padding = 128;

inline bool is_line_end(char character) { return character == '\n' || character == '\r'; }

inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Without the spaces, tabs, no-break spaces and NULs that exports pad cells with.
std::string_view trim(std::string_view text);

/// How the cells of a line are separated.
struct Dialect {
  char delimiter = ',';
  bool collapses_whitespace = false;  ///< Any run of spaces and tabs is one delimiter.
  /// With it, the character positions that are blank between aligned columns. A line with text at one of them
  /// is split at its whitespace.
  std::vector<std::size_t> boundaries;
};

/// Whole lines of a table, split. Quotes are removed; padding is not. Records with no text are left out.
class Records {
 public:
  struct Cell {
    std::uint32_t begin = 0;
    std::uint32_t size = 0;
  };

  /// To be filled before split(). It must end with a line end.
  std::string text;

  /// Splits the text from `from` on, but no more than `most` records, and returns where it stopped. That is
  /// at the start of a record if one of its quotes is still open when the text ends.
  std::size_t split(std::size_t from, char delimiter, std::size_t most = SIZE_MAX);
  std::size_t split(std::size_t from, const Dialect& dialect, std::size_t max_records = SIZE_MAX);

  std::size_t size() const { return starts_.size() - 1; }
  std::span<const Cell> operator[](std::size_t record) const {
    return {cells_.data() + starts_[record], cells_.data() + starts_[record + 1]};
  }
  std::string_view view(Cell cell) const { return {text.data() + cell.begin, cell.size}; }
  /// Empty if the record is too short.
  std::string_view cell(std::size_t record, std::size_t field) const {
    const std::size_t at = starts_[record] + field;
    return view(at < starts_[record + 1] ? cells_[at] : Cell{});
  }
  /// The offset in `text` of the record's first byte.
  std::size_t find_line_start(std::size_t record) const {
    std::size_t offset = cells_[starts_[record]].begin;
    while (offset > 0 && !is_line_end(text[offset - 1])) --offset;
    return offset;
  }
  /// Whether none of the cells, of which there is at least one, has text.
  bool blank(std::span<const Cell> cells) const;

 private:
  std::vector<Cell> cells_;  ///< Never shrinks, so that it is seldom initialised.
  std::vector<std::uint32_t> starts_{0};
};

}  // namespace halfturn
