// Centres and scales the columns of group effects, and finds the location and scale of the linear predictor.
#include "model/regression/standardization.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/collective.hpp"
#include "design/statistics.hpp"
#include "halfturn/error.hpp"

namespace halfturn::regression {
namespace {

/// Beyond this |mean| / sd of a slope's column, a prior on the intercepts at 0 constrains the slopes far
/// more.
constexpr double max_uncentred_ratio = 10;

std::optional<ConstantSpan> find_block_span(std::span<const GroupEffect> block, bool has_intercept,
                                            const Design& design) {
  if (block.size() == 1) return std::nullopt;
  if (has_intercept) {
    ConstantSpan span{.weights = std::vector<double>(block.size())};
    span.weights[0] = 1;
    return span;
  }
  std::vector<std::span<const double>> columns;
  columns.reserve(block.size());
  for (const GroupEffect& effect : block) columns.emplace_back(effect.values);
  return find_constant_span(columns, design);
}

/// Returns the column's mean and spread.
Scaling standardize_column(GroupEffect& effect, bool centre, Team& team) {
  DesignColumn column{effect.label};
  describe(effect.values, column, team);
  const Scaling scaling{column.mean, get_spread(column)};
  for (double& value : effect.values) value = (value - (centre ? scaling.centre : 0)) / scaling.spread;
  return scaling;
}

/// The maximum-likelihood intercept of a gamma model: the log of the weighted mean of response / exp(offset).
double estimate_gamma_intercept(const Observations& data, Team& team) {
  const double smallest = least(team, data.offset);
  const double shift = std::isinf(smallest) ? 0 : smallest;
  double sum = 0;
  for (std::size_t row = 0; row < data.weights.size(); ++row)
    sum += data.weights[row] * data.response[row] *
           (data.offset.empty() ? 1 : std::exp(shift - data.offset[row]));
  return std::log(total(team, sum) / data.weight) - shift;
}

}  // namespace

double get_spread(const DesignColumn& column) {
  const double magnitude = column.mean == 0 ? 1 : std::abs(column.mean);
  const double spread = column.sd > 0 ? column.sd : magnitude;
  if (std::isfinite(column.mean) && spread > 1e-150 && spread < 1e150) return spread;
  throw InputError(fmt::format("The numbers in '{}' are too large or too small to work with. Rescale them.",
                               column.label));
}

EffectCoding standardize_effects(Grouping& grouping, const Design& design,
                                 const std::function<bool(std::size_t)>& has_user_prior) {
  const std::size_t count = grouping.effects.size();
  EffectCoding coding(count);
  coding.uncentring = Matrix::Identity(count, count);
  const auto is_intercept = [&](const GroupEffect& effect) { return effect.label == grouping.label; };
  for (std::size_t first = 0, last = 0; first < count; first = last) {
    while (last < count && grouping.effects[last].block == grouping.effects[first].block) ++last;
    const std::span block = std::span(grouping.effects).subspan(first, last - first);
    std::optional<ConstantSpan> span = find_block_span(block, is_intercept(block[0]), design);
    const bool has_constant = span.has_value();
    for (std::size_t k = 0; span && k < block.size(); ++k) {
      if (span->weights[k] != 0 && has_user_prior(first + k)) span.reset();
    }
    for (std::size_t k = 0; k < block.size(); ++k) {
      auto column = coding.uncentring.col(first + k).segment(first, block.size());
      if (span && span->weights[k] != 0) coding.pivots[first + k] = first + span->pivot;
      if (span && k == span->pivot) {
        block[k].values = {};
        column = view(std::span(span->weights));
      } else if (!is_intercept(block[k])) {
        const Scaling scaling = standardize_column(block[k], span.has_value(), *design.team);
        coding.spreads[first + k] = scaling.spread;
        if (has_constant && !span && std::abs(scaling.centre) > max_uncentred_ratio * scaling.spread)
          coding.distant_slope = block[k].label;
        if (span) column -= scaling.centre * view(std::span(span->weights));
      }
    }
  }
  if (coding.uncentring.isIdentity(0)) coding.uncentring.resize(0, 0);
  return coding;
}

double estimate_intercept(const Observations& data, FamilyChoice family, Team& team) {
  const auto weighted_sum = [&](const std::vector<double>& values) {
    return total(team, std::inner_product(values.begin(), values.end(), data.weights.begin(), 0.0));
  };
  const double sum = weighted_sum(data.response);
  if (family.link != Link::log) {
    const double log_odds = family.binary() ? std::log((sum + 0.5) / (data.weight - sum + 0.5)) : 0;
    return (family.link == Link::probit ? log_odds / 2 : log_odds) - weighted_sum(data.offset) / data.weight;
  }
  const double log_sum = std::log(sum + (family.counts() ? 0.5 : 0));
  const double largest = greatest(team, data.offset);
  if (std::isinf(largest)) return log_sum - std::log(data.weight);
  double exposure = 1e-300;
  for (std::size_t row = 0; row < data.offset.size(); ++row)
    exposure += data.weights[row] * std::exp(data.offset[row] - largest);
  return log_sum - std::log(total(team, exposure)) - largest;
}

void set_predictor_scale(Standardization& standardization, const Observations& data, FamilyChoice family,
                         const Design& design) {
  Team& team = *design.team;
  standardization.location = standardization.centre = data.centre;
  standardization.scale = standardization.unit = data.scale;
  if (standardization.revision == 1) return;
  if (family.link == Link::identity) {
    standardization.location = data.mean;
    return;
  }
  if (family.name == FamilyName::gamma) {
    standardization.location = estimate_gamma_intercept(data, team);
  } else if (family.counts()) {
    standardization.location = estimate_intercept(data, family, team);
  } else {
    const double offset_sum = total(team, std::accumulate(data.offset.begin(), data.offset.end(), 0.0));
    standardization.location = 0 - offset_sum / static_cast<double>(design.team_rows);
  }
  if (standardization.through_origin) standardization.scale = std::hypot(1, standardization.location);
}

}  // namespace halfturn::regression
