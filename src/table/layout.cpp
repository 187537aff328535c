// Works out from its first lines how a table is written.
#include "table/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "halfturn/error.hpp"
#include "table/dialect.hpp"

namespace halfturn {
namespace {

/// At least 16 kB and, however wide the table, a few rows.
std::string read_head(const TableSource& source) {
  std::string head;
  for (std::size_t bytes = 16'384;; bytes = 2 * head.size()) {
    source.read_lines(0, bytes, head);
    if (head.size() >= source.size() || bytes > (4 << 20) || std::ranges::count_if(head, is_line_end) > 8)
      break;
  }
  return head;
}

/// R's write.table() starts each row with a distinct word or a rising number, for which the header has no
/// cell.
bool has_row_names(const Sample& sample, std::size_t header) {
  const std::size_t names = sample.width(header);
  std::unordered_set<std::string_view> seen;
  bool last_is_used = false;
  double previous = -1;
  for (std::size_t record = header + 1; record < sample.size(); ++record) {
    const std::string_view name = sample.cell(record, 0);
    if (sample.width(record) != names + 1 || !seen.insert(name).second) return false;
    if (const std::optional<double> number = parse_number(name)) {
      if (!std::ranges::all_of(name, is_digit) || *number <= std::exchange(previous, *number)) return false;
    }
    last_is_used = last_is_used || !sample.cell(record, names).empty();
  }
  return last_is_used && seen.size() > 1;
}

std::vector<Field> name_fields(const Sample& sample, std::size_t header, const TableOptions& options) {
  const std::unordered_set<std::string_view> wanted(options.columns.begin(), options.columns.end());
  std::unordered_set<std::string_view> labels;
  if (options.label_columns) labels.insert(options.label_columns->begin(), options.label_columns->end());
  std::vector<Field> fields(has_row_names(sample, header) ? 1 : 0);
  for (std::size_t field = 0; field < sample.width(header); ++field) {
    const std::string_view name = sample.cell(header, field);
    const bool index = fields.empty() && (name.empty() || name == "Unnamed: 0");
    fields.push_back({.name = std::string(name),
                      .wanted = wanted.empty() ? !index : wanted.contains(name),
                      .keeps_cells = !options.label_columns || labels.contains(name)});
  }
  return fields;
}

/// The first field, and the next two that hold text in the first row.
std::vector<std::size_t> find_label_fields(const Sample& sample, std::size_t header,
                                           const Spelling& spelling) {
  std::vector<std::size_t> fields{0};
  if (header + 1 == sample.size()) return fields;
  for (std::size_t field = 1; field < sample.width(header + 1) && fields.size() < 3; ++field) {
    if (!spelling.number(sample.cell(header + 1, field))) fields.push_back(field);
  }
  return fields;
}

/// Whether the mark in a number could also set off thousands, as in 1,234.
bool could_be_thousands(std::string_view number, std::size_t mark) {
  const std::size_t first = number.find_first_not_of("+-");
  return mark > first && mark - first <= 3 && number[first] != '0' && number.size() == mark + 4 &&
         std::ranges::all_of(number.substr(mark + 1), is_digit);
}

char find_decimal(const TableSource& source, const Sample& sample, std::size_t header,
                  const TableLayout& layout) {
  if (layout.dialect.delimiter == ',') return '.';
  std::size_t points = 0;
  std::size_t commas = 0;
  std::string ambiguous;
  for (std::size_t record = header + 1; record < sample.size(); ++record) {
    for (std::size_t field = 0; field < layout.fields.size(); ++field) {
      const std::string_view text = sample.cell(record, field);
      const std::size_t mark = text.find_first_of(".,");
      if (mark == std::string_view::npos || !parse_number(text, text[mark])) continue;
      if (!could_be_thousands(text, mark)) {
        ++(text[mark] == '.' ? points : commas);
      } else if (ambiguous.empty() && layout.dialect.delimiter == ';' && layout.fields[field].wanted) {
        ambiguous = fmt::format("{} in row {} of column {}", quote(text), record - header,
                                quote(layout.fields[field].name));
      }
    }
  }
  if (points + commas > 0 || ambiguous.empty()) return commas > points ? ',' : '.';
  throw InputError(
      fmt::format("{} has {}, which could be a fraction or thousands. Name the decimal mark with --decimal, "
                  "and save numbers without thousands separators.",
                  source.title(), ambiguous));
}

void check(const TableOptions& options) {
  if (options.decimal != 0 && options.decimal != '.' && options.decimal != ',') {
    throw InputError("The decimal mark must be '.' or ','.");
  }
  if (options.delimiter == '"' || is_line_end(options.delimiter)) {
    throw InputError("The delimiter cannot be a quote or a line end. Use a character such as ',' or ';'.");
  }
}

void check_header(const TableSource& source, const Sample& sample, std::size_t header,
                  const TableLayout& layout) {
  const auto is_value = [](const Field& field) { return field.name.empty() || parse_number(field.name); };
  if (!std::ranges::all_of(layout.fields, is_value)) return;
  const std::string problem =
      header == 0 ? "starts with a row of numbers"
                  : "has only " + counted(sample.filled(header - 1), "name") + " above its rows of numbers";
  throw InputError(fmt::format("{} {}. It needs a header that names each of its {}.", source.title(), problem,
                               counted(layout.fields.size(), "column")));
}

std::vector<Message> describe(const Sample& sample, std::size_t header, const TableLayout& layout,
                              const TableOptions& options) {
  std::vector<Message> notes;
  if (header > 0) {
    notes.emplace_back("skipped_lines", fmt::format("Skipped {} above the header, which starts with {}.",
                                                    counted(header, "line"), quote(sample.cell(header, 0))));
  }
  if (layout.spelling.decimal == ',')
    notes.emplace_back("decimal_comma", "Read commas in numbers as decimal marks.");
  if (layout.fields.size() > sample.width(header)) {
    notes.emplace_back("row_names",
                       "Took the first cell of each row for its name, as the header is one cell short.");
  } else if (options.columns.empty() && !layout.fields[0].wanted) {
    notes.emplace_back("index_column", "Left out the first column, which has no name, as an index.");
  }
  return notes;
}

}  // namespace

TableLayout find_layout(const TableSource& source, const TableOptions& options) {
  check(options);
  const std::string head = read_head(source);
  const auto [sample, header, body] = split_head(head, options.delimiter);
  if (sample.size() == 0) {
    throw InputError(source.title() + (sample.end < head.size()
                                           ? " has a quote in its header that is never closed. Close it."
                                           : " is empty. It needs a header and a row for each observation."));
  }

  TableLayout layout{.dialect = sample.dialect, .fields = name_fields(sample, header, options)};
  check_header(source, sample, header, layout);
  layout.body = std::min(source.size(), body);
  layout.row_bytes = std::max<std::size_t>(
      1, (sample.end - layout.body) / std::max<std::size_t>(1, sample.size() - header - 1));
  layout.spelling.decimal =
      options.decimal != 0 ? options.decimal : find_decimal(source, sample, header, layout);
  for (const std::string& spelling : options.na) layout.spelling.missing.emplace_back(trim(spelling));
  for (std::size_t place = 0; place < layout.fields.size(); ++place) {
    Field& field = layout.fields[place];
    if (!field.name.empty()) layout.required = place + 1;
    for (std::size_t record = header + 1; record < sample.size() && field.wanted && !field.words; ++record) {
      field.words = !layout.spelling.number(sample.records.cell(record, place));
    }
  }
  if (!options.keep_totals) layout.label_fields = find_label_fields(sample, header, layout.spelling);
  layout.notes = describe(sample, header, layout, options);
  return layout;
}

}  // namespace halfturn
