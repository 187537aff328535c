// Finds each grouping's levels, and the columns whose coefficients vary over them.
#include "design/groupings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "base/collective.hpp"
#include "base/text.hpp"
#include "design/columns.hpp"
#include "halfturn/error.hpp"

namespace halfturn {
namespace {

/// A level's work grows with the cube of this.
constexpr std::size_t most_effects = 32;
constexpr std::size_t most_groupings = 100;

/// Backticks keep the levels 'a:b' of 'c' and 'a' of 'b:c' apart.
std::string part_of_name(const std::string& level) {
  return level.find(':') == std::string::npos ? level : "`" + level + "`";
}

/// Splits each level by those of another factor, and keeps the combinations that occur.
void subdivide(Grouping& grouping, const Variable& factor, Team& team) {
  const auto pair_of = [&](std::size_t row) { return std::array{grouping.index[row], factor.codes[row]}; };
  std::vector<std::array<std::int32_t, 2>> pairs(grouping.index.size());
  for (std::size_t row = 0; row < pairs.size(); ++row) pairs[row] = pair_of(row);
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  pairs = gather_distinct(team, std::move(pairs));
  for (std::size_t row = 0; row < grouping.index.size(); ++row)
    grouping.index[row] = std::ranges::lower_bound(pairs, pair_of(row)) - pairs.begin();
  std::vector<std::string> levels;
  levels.reserve(pairs.size());
  for (const auto& [outer, inner] : pairs)
    levels.push_back(grouping.levels[outer] + ":" + part_of_name(factor.levels[inner]));
  grouping.levels = std::move(levels);
  grouping.label += ":" + factor.label;
}

Grouping make_grouping(const Term& term, const std::vector<Variable>& variables, Team& team) {
  const Variable& first = variables[term[0]];
  Grouping grouping{.label = first.label, .levels = first.levels, .index = first.codes};
  if (term.size() > 1) std::ranges::transform(first.levels, grouping.levels.begin(), part_of_name);
  for (const std::uint32_t index : std::span(term).subspan(1)) subdivide(grouping, variables[index], team);
  grouping.fitted_levels = grouping.levels.size();
  return grouping;
}

[[noreturn]] void refuse_effects(double count) {
  throw InputError(
      fmt::format("{:.0f} coefficients vary over one grouping, and the limit is {}. For a factor f with many "
                  "levels, write (1 | g) + (1 | g:f) rather than (f | g).",
                  count, most_effects));
}

/// Labelled by their columns, and the intercept by nothing.
std::vector<GroupEffect> make_effects(Side& side, std::size_t rows, Team& team, Executor& executor) {
  const std::size_t first = side.terms.intercept ? 1 : 0;
  if (const double count = first + count_columns(side.terms, side.variables); count > most_effects)
    refuse_effects(count);
  Design design{.rows = rows, .team = &team};
  add_columns(side.terms, side.variables, design, executor);
  std::vector<GroupEffect> effects(first);
  for (const DesignColumn& column : design.columns)
    effects.push_back({column.label, std::vector<double>(rows)});
  for (DenseColumn& column : design.dense) effects[first + column.column].values = std::move(column.values);
  for (const IndexedColumns& block : design.indexed) {
    for (std::size_t row = 0; row < rows; ++row) {
      if (block.index[row] == block.width) continue;
      effects[first + block.first + block.index[row]].values[row] =
          block.values.empty() ? 1 : block.values[row];
    }
  }
  return effects;
}

void add_effects(Grouping& grouping, std::vector<GroupEffect> effects, bool correlated) {
  std::size_t block = grouping.effects.empty() ? 0 : grouping.effects.back().block + 1;
  for (GroupEffect& effect : effects) {
    effect.label = grouping.label + (effect.label.empty() ? "" : ":") + effect.label;
    effect.block = correlated ? block : block++;
    grouping.effects.push_back(std::move(effect));
  }
  if (grouping.effects.size() > most_effects) refuse_effects(grouping.effects.size());
}

void refuse_repeats(const Design& design) {
  std::set<std::string_view> labels;
  for (const Grouping& grouping : design.groupings) {
    for (const GroupEffect& effect : grouping.effects) {
      if (labels.insert(effect.label).second) continue;
      throw InputError(fmt::format(
          "Two group terms give the effect {}. Remove one; a slope without an intercept is (0 + x | g).",
          quote(effect.label)));
    }
  }
}

/// a:b and b:a are one grouping.
using Factors = std::set<std::string_view>;

Factors factors_of(const Term& term, const Side& side) {
  Factors factors;
  for (const std::uint32_t index : term) factors.insert(side.variables[index].label);
  return factors;
}

/// The place of each grouping in the design.
std::map<Factors, std::size_t> place_groupings(std::span<const GroupSides> groups) {
  std::map<Factors, std::size_t> places;
  for (const GroupSides& group : groups) {
    for (const Term& term : group.factors.terms.terms) {
      places.try_emplace(factors_of(term, group.factors), places.size());
      if (places.size() > most_groupings)
        throw InputError("The formula has more than 100 groupings, which is the limit. Use fewer.");
    }
  }
  return places;
}

}  // namespace

void add_groupings(std::span<GroupSides> groups, Design& design, Executor& executor) {
  const std::map<Factors, std::size_t> places = place_groupings(groups);
  for (GroupSides& group : groups) {
    const std::vector<GroupEffect> effects = make_effects(group.effects, design.rows, *design.team, executor);
    for (const Term& term : group.factors.terms.terms) {
      const std::size_t place = places.at(factors_of(term, group.factors));
      if (place == design.groupings.size())
        design.groupings.push_back(make_grouping(term, group.factors.variables, *design.team));
      add_effects(design.groupings[place], effects, group.correlated);
    }
  }
  refuse_repeats(design);
}

void record_levels(const Grouping& grouping, Coding& coding) {
  if (grouping.levels.size() == 1) {
    throw InputError(
        fmt::format("The grouping {} has only one level, {}, in the rows that are used. Leave its term out.",
                    quote(grouping.label), quote(grouping.levels[0])));
  }
  coding.groups[grouping.label] = grouping.levels;
}

void use_recorded_levels(Grouping& grouping, std::span<const GroupSides> groups, const Coding& coding) {
  const auto recorded = coding.groups.find(grouping.label);
  if (recorded == coding.groups.end())
    throw InputError("The fit's record of its formula lacks the levels of " + quote(grouping.label) + ".");
  const bool are_numbers = std::ranges::any_of(groups, [&](const GroupSides& group) {
    return std::ranges::any_of(group.factors.variables, [&](const Variable& factor) {
      return factor.has_numeric_levels && factor.label == grouping.label;
    });
  });
  std::vector<std::int32_t> places = match_levels(grouping.levels, recorded->second, are_numbers);
  std::vector<std::string> levels = recorded->second;
  grouping.fitted_levels = levels.size();
  for (std::size_t level = 0; level < places.size(); ++level) {
    if (places[level] >= 0) continue;
    places[level] = levels.size();
    levels.push_back(std::move(grouping.levels[level]));
  }
  for (std::int32_t& index : grouping.index) index = places[index];
  grouping.levels = std::move(levels);
}

}  // namespace halfturn
