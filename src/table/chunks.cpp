// Walks through the body of a table in pieces that are read and split in parallel.
#include "table/chunks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "base/text.hpp"
#include "halfturn/error.hpp"
#include "table/summary_labels.hpp"

namespace halfturn {
namespace {

constexpr std::size_t longest_quote = std::size_t{4} << 20;
constexpr std::size_t most_rows = std::numeric_limits<std::int32_t>::max();

class ChunkReader {
 public:
  ChunkReader(const TableSource& source, const TableLayout& layout, const Stretch& stretch,
              std::span<const std::size_t> numeric)
      : source_(source),
        layout_(layout),
        numeric_(numeric),
        rows_before_(stretch.rows_before),
        done_(stretch.begin) {}

  StretchRead so_far() const { return {rows_, done_, has_total_label_, ends_with_summary_label_}; }

  /// Loads the lines that start after `begin` and end at or just after `through`, as if none of the line ends
  /// before were within quotes. Threads may call this at once.
  void guess(Chunk& chunk, std::size_t begin, std::size_t through) const {
    load(chunk, std::max(begin, done_), through, begin > done_);
  }

  /// Takes a chunk as the next in order, after loading it again if the guess was wrong.
  void accept(Chunk& chunk, std::size_t through) {
    if (chunk.begin != done_) load(chunk, done_, through, false);
    for (std::size_t record = 0; record < chunk.records.size(); ++record) {
      ++rows_;
      check_width(chunk.records, chunk.records[record]);
    }
    done_ = chunk.end;
    has_total_label_ = has_total_label_ || chunk.has_total_label;
    if (chunk.records.size() > 0) ends_with_summary_label_ = ends_with_summary_label(chunk.records);
    if (done_ < source_.size() && (through >= source_.size() || done_ + longest_quote < through)) {
      throw InputError(fmt::format(
          "{} has a quote in row {} that is never closed. Close it, and write a quote within quotes as \"\".",
          source_.title(), rows_before_ + rows_ + 1));
    }
    if (rows_ > most_rows) {
      throw InputError(
          fmt::format("{} has more than {} rows. Use a sample of them.", source_.title(), most_rows));
    }
  }

 private:
  void load(Chunk& chunk, std::size_t begin, std::size_t through, bool within_line) const {
    std::string& text = chunk.records.text;
    source_.read_lines(begin, std::max(begin, through), text);
    const std::size_t skipped = within_line ? std::ranges::find_if(text, is_line_end) - text.begin() + 1 : 0;
    chunk.begin = std::min(source_.size(), begin + skipped);
    chunk.end = std::min(source_.size(), begin + chunk.records.split(skipped, layout_.dialect));
    chunk.text_offset = begin;
    chunk.has_total_label = has_total_label(chunk.records, layout_);
    // Short rows under a wide header would take memory out of all proportion, and are about to be refused.
    if (chunk.records.size() * layout_.required > text.size()) return;
    const std::size_t count = chunk.records.size() * numeric_.size();
    if (count > chunk.numbers.size()) chunk.numbers = std::vector<double>(count + count / 16);
    chunk.has_word.assign(numeric_.size(), 0);
    convert_numbers(chunk.records, numeric_, layout_.spelling, chunk.numbers, chunk.has_word);
  }

  void check_width(const Records& records, std::span<const Records::Cell> cells) const {
    const std::size_t width = layout_.fields.size();
    if (cells.size() >= layout_.required && (cells.size() <= width || records.blank(cells.subspan(width))))
      return;
    const std::string remedy = cells.size() > width
                                   ? "Put quotes around any cell that contains " +
                                         quote({&layout_.dialect.delimiter, 1}) + ", or name the extra column"
                                   : "Complete the row, with NA for missing values, or remove it";
    throw InputError(fmt::format("{} has {} in row {}, which starts with {}, but its header has {}. {}.",
                                 source_.title(), counted(cells.size(), "cell"), rows_before_ + rows_,
                                 quote(records.view(cells[0])), width, remedy));
  }

  const TableSource& source_;
  const TableLayout& layout_;
  std::span<const std::size_t> numeric_;
  std::size_t rows_before_;
  std::size_t done_;  ///< The offset of the first record not yet accepted.
  std::size_t rows_ = 0;
  bool has_total_label_ = false;
  bool ends_with_summary_label_ = false;
};

/// Small enough to stay in the cache, yet several rows of even the widest table.
std::size_t chunk_bytes(const TableSource& source, const TableLayout& layout) {
  return std::max(std::clamp<std::size_t>(source.size() / 64, 1 << 15, 1 << 18),
                  std::min<std::size_t>(8 * layout.row_bytes, 1 << 23));
}

}  // namespace

StretchRead for_each_chunk(const TableSource& source, const TableLayout& layout, const Stretch& stretch,
                           std::span<const std::size_t> numeric, Executor& executor,
                           const std::function<void(std::span<const Chunk>)>& consume) {
  const std::size_t bytes = chunk_bytes(source, layout);
  ChunkReader reader(source, layout, stretch, numeric);
  std::vector<Chunk> chunks(executor.concurrency() > 1 ? 2 * executor.concurrency() : 1);
  for (std::size_t first = stretch.begin; first < stretch.through; first += chunks.size() * bytes) {
    executor.check_interrupt();
    const std::size_t count = std::min(chunks.size(), (stretch.through - first + bytes - 1) / bytes);
    const auto start = [&](std::size_t index) { return std::min(first + index * bytes, stretch.through); };
    executor.for_each(
        count, [&](std::size_t index) { reader.guess(chunks[index], start(index), start(index + 1)); });
    for (std::size_t index = 0; index < count; ++index) reader.accept(chunks[index], start(index + 1));
    consume(std::span(chunks).first(count));
  }
  return reader.so_far();
}

}  // namespace halfturn
