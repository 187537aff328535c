// A delimiter character is preferred. Whitespace separates cells only where none gives a regular table.
#include "table/dialect.hpp"

#include <map>
#include <optional>
#include <vector>

#include "base/text.hpp"

namespace halfturn {
namespace {

struct Mode {
  std::size_t width = 0;
  std::size_t record_count = 0;
};

/// The most frequent number of cells in a record, other than one.
Mode find_modal_width(const Sample& sample) {
  std::map<std::size_t, std::size_t> counts;
  for (std::size_t record = 0; record < sample.size(); ++record) ++counts[sample.width(record)];
  Mode mode;
  for (const auto& [width, count] : counts) {
    if (width > 1 && count >= mode.record_count) mode = {width, count};
  }
  return mode;
}

/// A comma loses a tie, because it is also a decimal mark. A bar wins none.
Sample split_at_delimiter(const std::string& head, std::size_t start, char delimiter) {
  Sample best(head, start, {delimiter == 0 ? ',' : delimiter});
  for (const char candidate : {';', '\t', '|'}) {
    if (delimiter != 0 || head.find(candidate) == std::string::npos) continue;
    Sample sample(head, start, {candidate});
    const std::size_t best_count = find_modal_width(best).record_count;
    const std::size_t min_count = candidate == '|' ? std::max(best_count, sample.size() / 2) + 1 : best_count;
    if (find_modal_width(sample).record_count >= std::max<std::size_t>(min_count, 1))
      best = std::move(sample);
  }
  return best;
}

/// The header is the fullest record above the first full one with a number; titles and export details have
/// fewer cells. If there is no such record, it is the first that is about as full as the rest.
std::size_t find_header(const Sample& sample) {
  if (sample.size() == 0) return 0;
  std::vector<std::size_t> filled(sample.size());
  for (std::size_t record = 0; record < filled.size(); ++record) filled[record] = sample.filled(record);
  std::vector<std::size_t> sorted = filled;
  std::ranges::sort(sorted);
  const std::size_t typical = sorted[sorted.size() / 2];
  const std::size_t least = typical > 2 ? typical - 1 : typical;

  std::size_t data = 0;
  while (data < filled.size() && (filled[data] < typical || !sample.has_number(data))) ++data;
  const auto fullest = std::max_element(filled.begin(), filled.begin() + data);
  if (data < filled.size() && *fullest >= least) return fullest - filled.begin();
  return std::ranges::find_if(filled, [&](std::size_t count) { return count >= least; }) - filled.begin();
}

/// A title has any number of words, so the header is the last record without a number that is followed by
/// records with numbers. Without such a record, it is the first.
std::size_t find_whitespace_header(const Sample& sample) {
  constexpr std::size_t checked_row_count = 3;
  const std::size_t width = find_modal_width(sample).width;
  for (std::size_t header = 0; header + 1 < sample.size(); ++header) {
    const std::size_t end = std::min(sample.size(), header + 1 + checked_row_count);
    bool precedes_data = true;
    for (std::size_t record = header + 1; record < end; ++record)
      precedes_data = precedes_data && sample.has_number(record);
    if (!precedes_data) continue;
    // Column names may be numbers, such as years.
    if (!sample.has_number(header) || sample.width(header) == width) return header;
  }
  return 0;
}

/// Whether all records below the header have `width` cells.
bool has_row_width(const SplitHead& split, std::size_t width) {
  for (std::size_t record = split.header + 1; record < split.sample.size(); ++record) {
    if (split.sample.width(record) != width) return false;
  }
  return split.header + 1 < split.sample.size();
}

/// Whether the header has several cells, and no cell below it is without a name, other than a row's name.
bool is_regular(const SplitHead& split) {
  const Sample& sample = split.sample;
  if (sample.size() == 0 || sample.width(split.header) < 2) return false;
  const std::size_t width = sample.width(split.header);
  std::size_t named_width = width;
  while (named_width > 1 && sample.cell(split.header, named_width - 1).empty()) --named_width;
  if (has_row_width(split, width + 1)) return !sample.cell(split.header + 1, 0).empty();
  for (std::size_t record = split.header + 1; record < sample.size(); ++record) {
    if (sample.width(record) < named_width) return false;
    for (std::size_t field = 1; field < sample.width(record); ++field) {
      if (sample.cell(split.header, field).empty() && !sample.cell(record, field).empty()) return false;
    }
  }
  return true;
}

/// Whether a cell that is neither quoted nor a number contains `delimiter`, in most records.
bool has_delimiter_in_cells(const SplitHead& split, char delimiter) {
  const Records& records = split.sample.records;
  const auto has_delimiter = [&](Records::Cell cell) {
    const std::string_view text = records.view(cell);
    const bool is_quoted = cell.begin > 0 && records.text[cell.begin - 1] == '"';
    return !is_quoted && text.find(delimiter) != std::string_view::npos && !parse_number(text, ',');
  };
  std::size_t count = 0;
  for (std::size_t record = split.header; record < records.size(); ++record)
    count += std::ranges::any_of(records[record], has_delimiter) ? 1 : 0;
  return 2 * count > records.size() - split.header;
}

/// For each character position, whether any line from record `first` to before record `end` has text there.
std::vector<bool> mark_text_positions(const Sample& sample, std::string_view head, std::size_t first,
                                      std::size_t end) {
  std::vector<bool> has_text;
  for (std::size_t record = first; record < end; ++record) {
    std::size_t position = 0;
    for (std::size_t offset = sample.records.find_line_start(record); !is_line_end(head[offset]); ++offset) {
      if (is_continuation(head[offset])) continue;
      has_text.resize(std::max(has_text.size(), position + 1));
      if (head[offset] != ' ') has_text[position] = true;
      ++position;
    }
  }
  return has_text;
}

/// The character positions that are blank in every line and separate two columns. A single space next to text
/// that only the header, or only the rows, have is inside a cell. Empty unless the lines are aligned.
std::vector<std::size_t> find_column_boundaries(const SplitHead& split, std::string_view head) {
  const Sample& sample = split.sample;
  const std::size_t start = sample.records.find_line_start(split.header);
  const std::string_view lines = head.substr(start, sample.end - start);
  if (lines.find("  ") == std::string_view::npos || lines.find_first_of("\t\"") != std::string_view::npos)
    return {};
  std::vector<bool> in_header = mark_text_positions(sample, head, split.header, split.header + 1);
  std::vector<bool> in_rows = mark_text_positions(sample, head, split.header + 1, sample.size());
  const std::size_t length = std::max(in_header.size(), in_rows.size()) + 1;
  in_header.resize(length);
  in_rows.resize(length);

  struct Extent {
    std::size_t begin = 0;
    std::size_t end = 0;
    bool has_name = false;
    bool has_values = false;
  };
  std::vector<Extent> extents;
  int right_alignment =
      0;  // Positive if more names are flush with the end of their column than with its start.
  for (std::size_t position = 0; position < length; ++position) {
    Extent extent{position};
    for (; in_header[position] || in_rows[position]; ++position) {
      extent.has_name = extent.has_name || in_header[position];
      extent.has_values = extent.has_values || in_rows[position];
    }
    extent.end = position;
    if (extent.end == extent.begin) continue;
    extents.push_back(extent);
    right_alignment += int{in_header[extent.end - 1]} - int{in_header[extent.begin]};
  }
  // An index column has text in every row.
  std::size_t max_indent = 0;
  for (std::size_t record = split.header + 1; record < sample.size(); ++record)
    max_indent =
        std::max(max_indent, sample.records[record][0].begin - sample.records.find_line_start(record));
  std::vector<std::size_t> boundaries;
  for (std::size_t index = 1; index < extents.size(); ++index) {
    const Extent& left = extents[index - 1];
    Extent& right = extents[index];
    const bool is_adjacent = right.begin == left.end + 1;
    const bool joins_next = right_alignment > 0 && index + 1 < extents.size() &&
                            extents[index + 1].begin == right.end + 1 && left.has_name && left.has_values;
    const bool is_index = boundaries.empty() && !left.has_name && right.has_name && max_indent < left.end;
    const bool is_left_partial = !is_index && (!left.has_name || !left.has_values);
    if (is_adjacent && (is_left_partial || ((!right.has_name || !right.has_values) && !joins_next))) {
      right = {left.begin, right.end, left.has_name || right.has_name, left.has_values || right.has_values};
    } else {
      boundaries.push_back(left.end);
    }
  }
  return boundaries;
}

/// Replaces each line such as "---- ---" or "|:--|--:|" by spaces.
void erase_ruler_lines(std::string& head) {
  for (std::size_t begin = 0, end = 0; begin < head.size(); begin = end + 1) {
    end = std::find_if(head.begin() + begin, head.end(), is_line_end) - head.begin();
    const std::string_view line = std::string_view(head).substr(begin, end - begin);
    if (line.find_first_not_of("-=+|: ") == std::string_view::npos &&
        (line.find("--") != std::string_view::npos || line.find("==") != std::string_view::npos))
      head.replace(begin, line.size(), line.size(), ' ');
  }
}

/// The "# " with which NumPy and gnuplot start a header is no column name.
void erase_comment_marker(std::string& head, const SplitHead& split) {
  if (split.sample.cell(split.header, 0) == "#" && split.header + 1 < split.sample.size() &&
      split.sample.width(split.header) == split.sample.width(split.header + 1) + 1)
    head[split.sample.records[split.header][0].begin] = ' ';
}

/// Splits at runs of whitespace. If that gives rows of unequal width, cells may be empty or contain spaces,
/// which single spaces as delimiters or aligned columns can represent.
std::optional<SplitHead> split_at_whitespace(std::string head, std::size_t start) {
  const Dialect dialect{.delimiter = ' ', .collapses_whitespace = true};
  SplitHead split{Sample(head, start, dialect)};
  if (find_modal_width(split.sample).record_count == 0) return std::nullopt;
  split.header = find_whitespace_header(split.sample);
  erase_comment_marker(head, split);
  split.sample = Sample(head, start, dialect);
  if (split.header >= split.sample.size()) return std::nullopt;
  const std::size_t width = split.sample.width(split.header);
  if (width < 2) return std::nullopt;
  if (has_row_width(split, width)) return split;

  SplitHead single{Sample(head, start, {' '}), split.header};
  if (has_row_width(single, width) && single.sample.width(single.header) == width) return single;
  std::vector<std::size_t> boundaries = find_column_boundaries(split, head);
  if (boundaries.empty()) return split;
  // Text of unequal length has few blank positions in common by chance.
  if (2 * (boundaries.size() + 1) <= std::min(width, find_modal_width(split.sample).width)) return split;
  split.sample = Sample(head, start, {' ', true, std::move(boundaries)});
  return split;
}

SplitHead choose_split(const std::string& head, std::size_t start, char delimiter) {
  SplitHead delimited{split_at_delimiter(head, start, delimiter)};
  const Sample& sample = delimited.sample;
  delimited.header = find_header(sample);
  if (sample.size() == 0 || (delimiter != 0 && delimiter != ' ')) return delimited;
  const char found = sample.dialect.delimiter;
  // Decimal commas between spaces can look like a regular table below a title.
  const bool may_be_data = delimited.header > 0 && (found == ',' || sample.has_number(delimited.header));
  const bool is_delimited = is_regular(delimited);
  if (is_delimited && !may_be_data) return delimited;

  std::optional<SplitHead> spaced = split_at_whitespace(head, start);
  if (!spaced || (found != ' ' && has_delimiter_in_cells(*spaced, found))) return delimited;
  if (is_delimited && spaced->header >= delimited.header) return delimited;
  if (delimiter == ' ' || is_regular(*spaced)) return std::move(*spaced);
  // Both are irregular, and the error should describe the more plausible one.
  const std::size_t count = find_modal_width(spaced->sample).record_count;
  const bool is_plausible = 2 * count > sample.size() && count > 2 * find_modal_width(sample).record_count;
  return is_plausible ? std::move(*spaced) : std::move(delimited);
}

}  // namespace

SplitHead split_head(const std::string& head, char delimiter) {
  const std::size_t start = head.size() - without_byte_order_mark(head).size();
  std::string text = head;
  // Character positions in the first line then match those in the others.
  text.replace(0, start, start, '\n');
  erase_ruler_lines(text);
  SplitHead split = choose_split(text, start, delimiter);
  split.body = Sample(text, start, split.sample.dialect, split.header + 1).end;
  if (split.header + 1 < split.sample.size()) {
    const std::size_t first_row = split.sample.records.find_line_start(split.header + 1);
    if (head.find_first_of("-=", split.body) < first_row) split.body = first_row;
  }
  return split;
}

}  // namespace halfturn
