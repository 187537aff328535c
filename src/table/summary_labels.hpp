// The labels with which people mark a row of totals or other statistics.
#pragma once

#include <string_view>

#include "table/layout.hpp"
#include "table/records.hpp"

namespace halfturn {

/// In ascending order of the evidence that the row is a summary. `weak` is a word such as "Max" or "All".
enum class SummaryLabel { none, weak, average, total };

/// Only this many fields, the first, are searched for labels and compared with totals.
constexpr std::size_t max_checked_fields = 64;

SummaryLabel classify_label(std::string_view cell);

/// Whether one of the layout's `label_fields` has the label of a total in some record.
bool has_total_label(const Records& records, const TableLayout& layout);

/// Whether a cell of the last record has a summary's label.
bool ends_with_summary_label(const Records& records);

}  // namespace halfturn
