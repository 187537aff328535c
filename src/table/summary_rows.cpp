// A label alone is not proof, since "Total" and "Average" are also levels of ordinary factors.
#include "table/summary_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "halfturn/error.hpp"
#include "table/chunks.hpp"
#include "table/summary_labels.hpp"

namespace halfturn {
namespace {

constexpr std::size_t max_trailing_rows = 12;

/// The sums of one field over some rows.
struct FieldSum {
  double sum = 0;
  double count = 0;
  double rounding_variance = 0;  ///< Of the sum, from the printed precision of its terms.
  double min = INFINITY;
  double max = -INFINITY;

  void add(const FieldSum& other) {
    sum += other.sum;
    count += other.count;
    rounding_variance += other.rounding_variance;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
  }
};

/// Empty unless the cell is a finite number. A whole number counts as exact.
FieldSum parse_term(std::string_view cell, const Spelling& spelling) {
  cell = trim(cell);
  const std::optional<double> value = parse_number(cell, spelling.decimal);
  if (!value || !std::isfinite(*value) || std::ranges::count(spelling.missing, cell) > 0) return {};
  const std::size_t mark = cell.find(spelling.decimal);
  double variance = mark == std::string_view::npos ? 0 : 1.0 / 12;
  for (std::size_t index = mark + 1; index < cell.size() && variance > 0 && is_digit(cell[index]); ++index)
    variance /= 100;
  return {*value, 1, variance, *value, *value};
}

bool is_close(double left, double right, double rounding_variance) {
  return left != 0 && std::abs(left - right) <= 3 * std::sqrt(rounding_variance) + 1e-6 * std::abs(left);
}

struct LabeledRow {
  std::size_t number = 0;
  std::size_t offset = 0;
  std::size_t field = 0;
  std::string label;
  SummaryLabel kind = SummaryLabel::none;
  bool is_label_first = false;  ///< Whether only empty cells and an index precede the label.
  std::vector<FieldSum> terms;
};

class SummaryScanner {
 public:
  SummaryScanner(const TableSource& source, const TableLayout& layout)
      : source_(source),
        layout_(layout),
        observations_(std::min(layout.fields.size(), max_checked_fields)),
        totals_(observations_.size()) {}

  void add_record(const Chunk& chunk, std::size_t record) {
    row_.number = ++row_count_;
    row_.kind = SummaryLabel::none;
    row_.terms.clear();
    bool has_text = false;
    for (std::size_t field = 0; field < observations_.size(); ++field) {
      const std::string_view cell = trim(chunk.records.cell(record, field));
      const bool is_number = row_.terms.emplace_back(parse_term(cell, layout_.spelling)).count > 0;
      if (const SummaryLabel kind = is_number ? SummaryLabel::none : classify_label(cell); kind > row_.kind) {
        row_.kind = kind;
        row_.field = field;
        row_.label = cell;
        row_.is_label_first = !has_text;
      }
      has_text = has_text || (!cell.empty() && !layout_.fields[field].name.empty());
    }
    if (row_.kind == SummaryLabel::none) {
      flush_trailing_rows(0);
      add_terms(observations_, row_);
      return;
    }
    row_.offset = chunk.text_offset + chunk.records.find_line_start(record);
    trailing_.push_back(row_);
    flush_trailing_rows(max_trailing_rows);
  }

  std::optional<SummaryRows> finish() {
    // A label that occurs in several rows is a level, or marks subtotals.
    for (std::size_t index = trailing_.size(); index-- > 0;) {
      const LabeledRow& row = trailing_[index];
      const auto has_same_label = [&](const LabeledRow& other) { return other.label == row.label; };
      if (!inner_labels_.contains({row.field, row.label}) &&
          std::ranges::count_if(trailing_, has_same_label) == 1)
        continue;
      flush_trailing_rows(trailing_.size() - 1 - index);
      break;
    }
    check_subtotals();
    for (std::size_t field = 0; field < totals_.size(); ++field) observations_[field].add(totals_[field]);
    const auto is_confirmed = [&](const LabeledRow& row) { return matches_observations(row); };
    // A weak label, such as the name Max, may belong to the last observation.
    while (!trailing_.empty() && trailing_.front().kind == SummaryLabel::weak &&
           std::ranges::none_of(trailing_, is_confirmed))
      flush_trailing_rows(trailing_.size() - 1);
    if (std::ranges::any_of(trailing_, is_confirmed))
      return SummaryRows{trailing_.front().offset, make_note()};
    for (const LabeledRow& row : trailing_) {
      if (row.kind == SummaryLabel::weak || !row.is_label_first || row.number == 1) continue;
      if (row.kind == SummaryLabel::total && first_total_) continue;
      throw_summary_error(row, "which marks a total or mean, but its numbers do not match the rows above it");
    }
    return std::nullopt;
  }

 private:
  static void add_terms(std::vector<FieldSum>& sums, const LabeledRow& row) {
    for (std::size_t field = 0; field < sums.size(); ++field) sums[field].add(row.terms[field]);
  }

  /// Reclassifies all but the last `kept_count` trailing rows as rows inside the table.
  void flush_trailing_rows(std::size_t kept_count) {
    for (; trailing_.size() > kept_count; trailing_.erase(trailing_.begin())) {
      const LabeledRow& row = trailing_.front();
      inner_labels_.emplace(row.field, row.label);
      add_terms(row.kind == SummaryLabel::total ? totals_ : observations_, row);
      if (row.kind == SummaryLabel::total && !first_total_) first_total_ = row;
    }
  }

  /// One set of subtotals adds up to the observations. With a grand total they add up to twice as much, and
  /// the margins of a two-way table to three times.
  void check_subtotals() const {
    if (!first_total_) return;
    std::vector<FieldSum> totals = totals_;
    for (const LabeledRow& row : trailing_) {
      if (row.kind == SummaryLabel::total) add_terms(totals, row);
    }
    for (std::size_t field = 0; field < totals.size(); ++field) {
      const FieldSum& observed = observations_[field];
      for (const double multiple : {1, 2, 3}) {
        const double variance = totals[field].rounding_variance + multiple * observed.rounding_variance;
        // A total covers at least two rows. The sums of two levels of a balanced design are equal too.
        if (observed.count >= 4 && 2 * totals[field].count <= multiple * observed.count &&
            observed.sum * observed.sum > 1e4 * variance &&
            is_close(totals[field].sum, multiple * observed.sum, variance)) {
          throw_summary_error(*first_total_,
                              fmt::format("and rows with such a label hold totals of column {}",
                                          quote(layout_.fields[field].name)));
        }
      }
    }
  }

  /// Whether at least half of the row's numbers, other than zeros, are the sum or the mean of their column.
  bool matches_observations(const LabeledRow& row) const {
    std::size_t number_count = 0;
    std::size_t match_count = 0;
    for (std::size_t field = 0; field < observations_.size(); ++field) {
      const FieldSum& term = row.terms[field];
      const FieldSum& observed = observations_[field];
      if (term.sum == 0 || observed.count < 2 || layout_.fields[field].name.empty()) continue;
      // A constant column equals its mean in any row.
      if (observed.min == term.sum && observed.max == term.sum) continue;
      ++number_count;
      const double mean = observed.sum / observed.count;
      const bool is_mean = row.kind != SummaryLabel::weak && is_close(term.sum, mean, term.rounding_variance);
      const double variance = term.rounding_variance + observed.rounding_variance;
      match_count += is_mean || is_close(term.sum, observed.sum, variance) ? 1 : 0;
    }
    return match_count > 0 && 2 * match_count >= number_count;
  }

  Message make_note() const {
    const std::string labels =
        listed(trailing_.size(), 5, [&](std::size_t index) { return quote(trailing_[index].label); });
    return Message{"summary_rows",
                   fmt::format("Skipped {} at the end of the table ({}), with totals or other "
                               "statistics of the rows above. To keep such rows, use --keep-totals.",
                               counted(trailing_.size(), "row"), labels)};
  }

  [[noreturn]] void throw_summary_error(const LabeledRow& row, std::string_view reason) const {
    throw InputError(fmt::format(
        "{} has {} in row {}, {}. Remove all summary rows, or use --keep-totals if they are observations.",
        source_.title(), quote(row.label), row.number, reason));
  }

  const TableSource& source_;
  const TableLayout& layout_;
  std::vector<FieldSum> observations_;
  std::vector<FieldSum> totals_;  ///< Of the rows inside the table that are labelled as totals.
  std::optional<LabeledRow> first_total_;
  std::vector<LabeledRow> trailing_;  ///< The labelled rows since the last unlabelled one.
  std::set<std::pair<std::size_t, std::string>> inner_labels_;
  LabeledRow row_;
  std::size_t row_count_ = 0;
};

}  // namespace

std::optional<SummaryRows> find_summary_rows(const TableSource& source, const TableLayout& layout,
                                             Executor& executor) {
  SummaryScanner scanner(source, layout);
  for_each_chunk(source, layout, {layout.body, source.size()}, {}, executor,
                 [&](std::span<const Chunk> chunks) {
                   for (const Chunk& chunk : chunks) {
                     for (std::size_t record = 0; record < chunk.records.size(); ++record)
                       scanner.add_record(chunk, record);
                   }
                 });
  return scanner.finish();
}

}  // namespace halfturn
