// Multiplies the variables of each term into the columns of the design matrix.
#include "design/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "base/batches.hpp"
#include "base/collective.hpp"
#include "base/text.hpp"
#include "design/products.hpp"
#include "design/statistics.hpp"
#include "halfturn/error.hpp"

namespace halfturn {
namespace {

constexpr double most_columns = 500'000;
constexpr double most_cells = 2e9;

/// A variable as one term codes it.
struct Part {
  Variable* variable = nullptr;
  std::int32_t first_level = 0;

  std::size_t width() const {
    return variable->is_factor() ? variable->levels.size() - first_level : variable->columns.size();
  }

  std::string label(std::size_t column) const {
    if (variable->is_factor()) return variable->label + variable->levels[first_level + column];
    return width() > 1 ? variable->label + variable->column_names[column] : variable->label;
  }
};

/// A term's columns run through its parts with the first varying fastest. Up to the first part with several
/// columns of numbers, they have one non-zero in a row and so form a block; the term has such a block for
/// each column of the remaining parts.
struct TermLayout {
  std::vector<Part> parts;
  std::size_t leading = 0;  ///< The parts that vary within a block.
  bool indexed = false;     ///< Whether one of those is a factor.
  double block_width = 1;   ///< A double, since it may overflow before the limits are checked.
  double blocks = 1;
};

struct Block {
  const TermLayout* term = nullptr;
  std::size_t number = 0;  ///< Within the term.
  std::size_t first = 0;   ///< Its place in Design::columns...
  std::size_t slot = 0;    ///< ...and in Design::dense or Design::indexed.
};

std::vector<TermLayout> lay_out(const Terms& terms, std::vector<Variable>& variables) {
  std::vector<bool> is_factor(variables.size());
  for (std::size_t k = 0; k < variables.size(); ++k) is_factor[k] = variables[k].is_factor();
  const std::vector<std::vector<bool>> full = find_full_codings(terms, is_factor);
  std::vector<TermLayout> layouts(terms.terms.size());
  for (std::size_t term = 0; term < layouts.size(); ++term) {
    TermLayout& layout = layouts[term];
    for (std::size_t place = 0; place < terms.terms[term].size(); ++place) {
      const Part part{&variables[terms.terms[term][place]], full[term][place] ? 0 : 1};
      layout.parts.push_back(part);
      if (layout.leading == place && part.variable->columns.size() <= 1) {
        ++layout.leading;
        layout.indexed = layout.indexed || part.variable->is_factor();
        layout.block_width *= part.width();
      } else {
        layout.blocks *= part.width();
      }
    }
  }
  return layouts;
}

double count_columns(const std::vector<TermLayout>& layouts) {
  double columns = 0;
  for (const TermLayout& layout : layouts) columns += layout.blocks * layout.block_width;
  return columns;
}

void check_size(const std::vector<TermLayout>& layouts, std::size_t rows) {
  const double columns = count_columns(layouts);
  double blocks = 0;
  for (const TermLayout& layout : layouts) blocks += layout.blocks;
  if (columns > most_columns) {
    throw InputError(
        fmt::format("The formula makes {:.0f} columns, and the limit is 500,000. Use fewer interactions, or "
                    "merge levels.",
                    columns));
  }
  check_stored_numbers(blocks, rows);
}

std::string label_of(const TermLayout& term, std::size_t column) {
  std::string label;
  for (const Part& part : term.parts) {
    if (!label.empty()) label += ':';
    label += part.label(column % part.width());
    column /= part.width();
  }
  return label;
}

/// The product of what does not vary within the block; empty if that is 1.
std::vector<double> block_values(const Block& block) {
  const TermLayout& term = *block.term;
  std::vector<double> values;
  std::size_t rest = block.number;
  for (std::size_t place = 0; place < term.parts.size(); ++place) {
    const Part& part = term.parts[place];
    const std::size_t column =
        place < term.leading ? 0 : std::exchange(rest, rest / part.width()) % part.width();
    if (!part.variable->is_factor()) {
      std::vector<double>& factor = part.variable->columns[column];
      if (term.parts.size() == 1) return std::move(factor);
      values = values.empty() ? factor : elementwise(std::move(values), factor, std::multiplies());
    } else if (place >= term.leading) {
      const std::int32_t level = part.first_level + column;
      for (std::size_t row = 0; row < values.size(); ++row) {
        if (part.variable->codes[row] != level) values[row] = 0;
      }
    }
  }
  return values;
}

std::vector<std::int32_t> block_index(const TermLayout& term) {
  const auto none = static_cast<std::int32_t>(term.block_width);
  std::vector<std::int32_t> index;
  std::int32_t stride = 1;
  for (const Part& part : std::span(term.parts).first(term.leading)) {
    if (!part.variable->is_factor()) continue;
    std::vector<std::int32_t>& codes = part.variable->codes;
    const std::int32_t first = part.first_level;
    if (index.empty()) {
      index = term.parts.size() == 1 ? std::move(codes) : std::vector(codes);
      for (std::int32_t& code : index) code = code < first ? none : code - first;
    } else {
      for (std::size_t row = 0; row < index.size(); ++row) {
        index[row] = codes[row] < first ? none : std::min(none, index[row] + (codes[row] - first) * stride);
      }
    }
    stride *= part.width();
  }
  return index;
}

void fill(const Block& block, Design& design) {
  const TermLayout& term = *block.term;
  const auto width = static_cast<std::size_t>(term.block_width);
  const std::span<DesignColumn> columns = std::span(design.columns).subspan(block.first, width);
  if (term.indexed) {
    design.indexed[block.slot] = {block.first, width, block_index(term), block_values(block)};
    describe(design.indexed[block.slot], columns, *design.team);
  } else {
    design.dense[block.slot] = {block.first, block_values(block)};
    describe(design.dense[block.slot].values, columns[0], *design.team);
  }
  for (std::size_t column = 0; column < width; ++column) {
    DesignColumn& described = columns[column];
    described.label = label_of(term, block.number * width + column);
    if (!std::isfinite(described.mean) || !std::isfinite(described.sd)) {
      throw InputError(fmt::format("The values of {} are too large to compute with. Rescale them.",
                                   quote(described.label)));
    }
  }
}

}  // namespace

void check_stored_numbers(double per_row, std::size_t rows) {
  if (per_row * rows <= most_cells) return;
  throw InputError(
      fmt::format("The design matrix would store {:.0f} numbers for each of {} rows, and the "
                  "limit is 2 billion in all. Use fewer terms or rows.",
                  per_row, rows));
}

double count_columns(const Terms& terms, std::vector<Variable>& variables) {
  return count_columns(lay_out(terms, variables));
}

void add_columns(const Terms& terms, std::vector<Variable>& variables, Design& design, Executor& executor) {
  const std::vector<TermLayout> layouts = lay_out(terms, variables);
  check_size(layouts, design.rows);
  std::vector<Block> interactions;
  std::vector<Block> main_effects;
  std::size_t columns = 0;
  std::size_t dense = 0;
  std::size_t indexed = 0;
  for (const TermLayout& term : layouts) {
    for (std::size_t number = 0; number < term.blocks; ++number) {
      const Block block{&term, number, columns, term.indexed ? indexed++ : dense++};
      (term.parts.size() > 1 ? interactions : main_effects).push_back(block);
      columns += static_cast<std::size_t>(term.block_width);
    }
  }
  design.columns.resize(columns);
  const std::vector<double> inflation = estimate_coefficient_inflation(terms, variables, *design.team);
  for (std::size_t term = 0, column = 0; term < layouts.size(); ++term) {
    const auto width = static_cast<std::size_t>(layouts[term].blocks * layouts[term].block_width);
    for (std::size_t k = 0; k < width; ++k) design.columns[column++].inflation = inflation[term];
  }
  design.dense.resize(dense);
  design.indexed.resize(indexed);
  // Main effects come last, since they take the variables' storage.
  for (const std::vector<Block>* blocks : {&interactions, &main_effects}) {
    for_each_in_batches(in_step(*design.team, executor), blocks->size(), design.rows,
                        [&](std::size_t block) { fill((*blocks)[block], design); });
  }
}

}  // namespace halfturn
