// Spreads each distant predictor's |mean| / sd over the terms that its products and powers make collinear.
#include "design/products.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "design/statistics.hpp"

namespace halfturn {
namespace {

/// Up to this |mean| / sd, the usual priors leave room for an interaction.
constexpr double max_near_ratio = 5;
/// Beyond this, the columns are collinear to working precision.
constexpr double max_inflation = 1e6;
/// A term of more variables has too many margins to list.
constexpr std::size_t max_term_order = 6;

/// Rises continuously from 1 to |mean| / sd.
double get_distance_ratio(const Variable& variable, Team& team) {
  if (variable.is_factor() || variable.columns.size() != 1) return 1;
  DesignColumn column;
  describe(variable.columns[0], column, team);
  const double ratio = column.sd > 0 ? std::abs(column.mean) / column.sd : 0;
  return ratio > max_near_ratio ? std::min(ratio, std::pow(ratio / max_near_ratio, 2)) : 1;
}

/// The main effects that are functions of one and the same column, in groups of two or more.
std::vector<std::vector<std::uint32_t>> find_power_groups(const Terms& terms) {
  std::map<std::string, std::vector<std::uint32_t>> by_column;
  for (const Term& term : terms.terms) {
    if (term.size() > 1) continue;
    std::set<std::string> names;
    terms.variables[term[0]].for_each_name([&](const Expression& name) { names.insert(name.text); });
    if (names.size() == 1) by_column[*names.begin()].push_back(term[0]);
  }
  std::vector<std::vector<std::uint32_t>> groups;
  for (auto& [name, members] : by_column) {
    if (members.size() > 1) groups.push_back(std::move(members));
  }
  return groups;
}

}  // namespace

std::vector<double> estimate_coefficient_inflation(const Terms& terms, const std::vector<Variable>& variables,
                                                   Team& team) {
  std::vector<double> ratios(variables.size());
  const auto get_ratio = [&](std::uint32_t index) {
    return ratios[index] > 0 ? ratios[index] : ratios[index] = get_distance_ratio(variables[index], team);
  };
  std::map<Term, double> inflation;
  const auto raise = [&](const Term& term, double factor) {
    if (factor > 1) inflation[term] = std::max(inflation[term], std::min(factor, max_inflation));
  };
  for (const Term& term : terms.terms) {
    if (term.size() < 2 || term.size() > max_term_order) continue;
    // Centring a variable adds its mean times this term's coefficient to the margin without it.
    for (unsigned removed = 1; removed < 1U << term.size(); ++removed) {
      Term margin;
      double factor = 1;
      for (std::size_t k = 0; k < term.size(); ++k) {
        if ((removed >> k & 1) != 0) {
          factor *= get_ratio(term[k]);
        } else {
          margin.push_back(term[k]);
        }
      }
      raise(margin.empty() ? term : margin, factor);
    }
  }
  for (std::vector<std::uint32_t>& group : find_power_groups(terms)) {
    std::erase_if(group, [&](std::uint32_t index) { return get_ratio(index) == 1; });
    for (const std::uint32_t index : group) raise({index}, std::pow(get_ratio(index), group.size() - 1.0));
  }
  std::vector<double> factors;
  factors.reserve(terms.terms.size());
  for (const Term& term : terms.terms) factors.push_back(inflation.contains(term) ? inflation.at(term) : 1);
  return factors;
}

}  // namespace halfturn
