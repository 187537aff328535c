// Repeats an ordinal regression's rows, and keeps its cutpoints in order.
#include "model/multilevel/ordinal.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <type_traits>
#include <utility>

#include "base/collective.hpp"
#include "halfturn/error.hpp"

namespace halfturn::multilevel {
namespace {

void repeat_rows(Design& design, regression::Observations& observations,
                 std::span<const std::uint32_t> rows) {
  const auto repeat = [&](auto& values) {
    if (values.empty()) return;
    std::remove_reference_t<decltype(values)> repeated(rows.size());
    std::ranges::transform(rows, repeated.begin(), [&](std::uint32_t row) { return values[row]; });
    values.swap(repeated);
  };
  for (DenseColumn& column : design.dense) repeat(column.values);
  for (IndexedColumns& columns : design.indexed) {
    repeat(columns.index);
    repeat(columns.values);
  }
  for (Grouping& grouping : design.groupings) {
    repeat(grouping.index);
    for (GroupEffect& effect : grouping.effects) repeat(effect.values);
  }
  repeat(observations.weights);
  repeat(observations.offset);
  design.rows = rows.size();
  design.team_rows = total(*design.team, rows.size());
}

}  // namespace

Cutpoints::Cutpoints(Design& design, regression::Observations& observations)
    : place_{design.columns.size(), design.response.levels.size() - 1},
      transform_(ordered(place_.size)),
      weights_(place_.size + 1) {
  IndexedColumns cuts{place_.first, place_.size};
  std::vector<std::uint32_t> rows;
  std::vector<double> above;
  for (std::uint32_t row = 0; row < design.rows; ++row) {
    const auto category = static_cast<std::int32_t>(observations.response[row]);
    weights_[category] += observations.weights[row];
    for (const std::int32_t cut : {category - 1, category}) {
      if (cut < 0 || cut == place_.size) continue;
      rows.push_back(row);
      cuts.index.push_back(cut);
      above.push_back(cut < category ? 1 : 0);
    }
  }
  design.team->sum(weights_);
  repeat_rows(design, observations, rows);
  observations.response = std::move(above);
  cuts.values.assign(rows.size(), -1);
  design.indexed.push_back(std::move(cuts));
  const std::vector<std::string>& levels = design.response.levels;
  for (std::size_t k = 0; k < place_.size; ++k)
    design.columns.push_back({levels[k] + "|" + levels[k + 1], 0, 1});
}

void Cutpoints::guess(double offset, std::span<double> parameters) const {
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.5 * weights_.size());
  double below = 0;
  for (std::size_t k = 0; k < size(); ++k) {
    below += weights_[k] + 0.5;
    place_.in(parameters)[k] = offset + std::log(below / (total - below));
  }
}

double Cutpoints::constrain(std::span<const double> head, std::span<double> parameters) const {
  if (size() == 0) return 0;
  double value = transform_->constrain(place_.in(head), place_.in(parameters));
  for (std::size_t k = 1; k < size(); ++k)
    value += weights_[k] * std::log(-std::expm1(-std::exp(place_.in(head)[k])));
  return value;
}

void Cutpoints::pull_back(std::span<const double> head, std::span<const double> parameters,
                          std::span<const double> parameter_gradient, std::span<double> head_gradient) const {
  if (size() == 0) return;
  transform_->pull_back(place_.in(head), place_.in(parameters), place_.in(parameter_gradient),
                        place_.in(head_gradient));
  for (std::size_t k = 1; k < size(); ++k) {
    const double gap = std::exp(place_.in(head)[k]);
    place_.in(head_gradient)[k] += weights_[k] * gap / std::expm1(gap);
  }
}

bool Cutpoints::are_increasing(std::span<const double> parameters) const {
  const std::span<const double> values = place_.in(parameters);
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

void Cutpoints::unconstrain(std::span<double> head) const {
  if (size() == 0) return;
  const std::vector<double> values(place_.in(head).begin(), place_.in(head).end());
  if (!are_increasing(head))
    throw InputError("The initial values of the cutpoints must increase. Give them all, in order.");
  transform_->unconstrain(values, place_.in(head));
}

}  // namespace halfturn::multilevel
