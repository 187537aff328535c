// Lists a regression's parameters, each with its label, unit and default prior.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/regression/parameters.hpp"

namespace halfturn::regression {
namespace {

/// Of the priors of intercepts and cutpoints, in units of Standardization::scale.
constexpr double intercept_prior_scale = 2.5;

double get_root_mean_square(const DesignColumn& column, std::size_t row_count) {
  const double spread = get_spread(column);
  return column.sd > 0 ? std::hypot(column.mean, spread * std::sqrt(1 - 1.0 / row_count)) : spread;
}

}  // namespace

void Parameters::add_coefficients(const Design& design, double prior_scale) {
  for (const DesignColumn& column : design.columns) {
    scaling_.push_back({design.intercept || cutpoints_ > 0 ? column.mean : 0,
                        standardization_.through_origin ? get_root_mean_square(column, design.team_rows)
                                                        : get_spread(column)});
  }
  for (const std::string& prefix : prefixes_) add_linear_coefficients(design, prefix, prior_scale);
  const std::vector<std::string>& levels = design.response.levels;
  for (std::size_t k = 1; k <= cutpoints_; ++k) {
    entries_.push_back({.kind = Kind::cutpoint,
                        .column = {fmt::format("cut.{}", k), levels[k - 1] + "|" + levels[k]},
                        .prior = {.location = 0 - standardization_.location, .scale = intercept_prior_scale},
                        .is_centred = slopes() > 0});
  }
}

void Parameters::add_linear_coefficients(const Design& design, const std::string& prefix,
                                         double prior_scale) {
  const std::size_t first = entries_.size();
  const auto make_name = [&] { return fmt::format("b.{}", entries_.size() + 1); };
  if (design.intercept) {
    entries_.push_back({.kind = Kind::intercept,
                        .column = {make_name(), prefix + "(Intercept)"},
                        .prior = {.location = standardization_.location,
                                  .scale = intercept_prior_scale * standardization_.scale},
                        .centre = standardization_.centre,
                        .unit = standardization_.unit,
                        .is_centred = slopes() > 0});
  }
  for (std::size_t j = 0; j < slopes(); ++j) {
    const double inflation = standardization_.revision > 1 ? design.columns[j].inflation : 1;
    entries_.push_back(
        {.kind = Kind::slope,
         .column = {make_name(), prefix + design.columns[j].label},
         .prior = {.scale = inflation * prior_scale * (standardization_.scale / scaling_[j].spread)},
         .unit = standardization_.unit / scaling_[j].spread,
         .is_widened = inflation > 1});
  }
  if (has_implied_intercept()) {
    label_implied_intercept(prefix, std::span(entries_).subspan(first));
  } else if (standardization_.span) {
    centre_spanning_priors(design, std::span(entries_).subspan(first));
  }
}

/// Each entry takes the name and label of the reported coefficient that it becomes.
void Parameters::label_implied_intercept(const std::string& prefix, std::span<Entry> entries) const {
  const ConstantSpan& span = *standardization_.span;
  entries[0].column.label = prefix + span.pivot_label;
  entries[0].prior_subject = fmt::format("the implied {}intercept", prefix);
  for (std::size_t j = 1; j <= span.pivot; ++j) std::swap(entries[0].column.name, entries[j].column.name);
  for (std::size_t j = 1; j < entries.size(); ++j) {
    const double ratio = span.weights[j <= span.pivot ? j - 1 : j] / span.weights[span.pivot];
    if (ratio == 0) continue;
    entries[j].prior_subject =
        fmt::format("{} - {}{}", entries[j].label(),
                    std::abs(ratio - 1) < 1e-9 ? "" : fmt::format("{:.4g} * ", ratio), entries[0].label());
  }
}

/// Where the user sets the prior of a spanning column, all priors are independent. The other spanning columns
/// get the location that an intercept implies, and room for the values of the remaining columns at 0.
void Parameters::centre_spanning_priors(const Design& design, std::span<Entry> entries) const {
  const std::vector<double>& weights = standardization_.span->weights;
  const auto spanning_count = static_cast<double>(weights.size() - std::ranges::count(weights, 0));
  double scale = intercept_prior_scale * standardization_.scale;
  for (std::size_t j = 0; j < entries.size(); ++j) {
    if (weights[j] == 0)
      scale = std::hypot(scale, std::sqrt(spanning_count) * design.columns[j].mean * entries[j].prior.scale);
  }
  for (std::size_t j = 0; j < entries.size(); ++j) {
    if (weights[j] == 0) continue;
    entries[j].is_widened = true;
    entries[j].prior =
        entries[j].default_prior = {.location = weights[j] * standardization_.location,
                                    .scale = std::hypot(weights[j] * scale, entries[j].prior.scale)};
  }
}

void Parameters::add_scales(const Design& design, FamilyChoice family) {
  for (const std::string& name : family.scale_names()) {
    if (name == "sigma") {
      entries_.push_back({Kind::scale,
                          {name},
                          {Distribution::exponential, 0, standardization_.scale},
                          0,
                          standardization_.unit});
    } else if (name == "nu") {
      entries_.push_back({Kind::scale, {name}, {Distribution::gamma, 0, 10, 2}});
    } else {
      entries_.push_back({Kind::scale,
                          {name},
                          {standardization_.revision == 1 ? Distribution::exponential
                                                          : Distribution::inv_sqrt_exponential}});
    }
  }
  std::size_t count = 0;
  for (const std::string& prefix : prefixes_) add_effect_sds(design, prefix, count);
  correlated_ = std::ranges::any_of(design.groupings, [](const Grouping& grouping) {
    return grouping.effects.back().block + 1 < grouping.effects.size();
  });
}

void Parameters::add_effect_sds(const Design& design, const std::string& prefix, std::size_t& count) {
  for (std::size_t index = 0; index < design.groupings.size(); ++index) {
    const std::vector<GroupEffect>& effects = design.groupings[index].effects;
    const EffectCoding& coding = standardization_.effects[index];
    for (std::size_t k = 0; k < effects.size(); ++k) {
      Entry entry{
          .kind = Kind::sd,
          .column = {fmt::format("sd.{}", ++count), fmt::format("{}sd({})", prefix, effects[k].label)},
          .prior = {Distribution::exponential, 0, standardization_.scale / coding.spreads[k]},
          .unit = standardization_.unit / coding.spreads[k]};
      if (const std::optional<std::size_t> pivot = coding.pivots[k]; pivot == k) {
        entry.is_centred = true;
        if (effects[k].label != design.groupings[index].label)
          entry.prior_subject =
              fmt::format("{}sd(the implied intercept of {})", prefix, design.groupings[index].label);
      } else if (pivot) {
        entry.prior_subject =
            fmt::format("{}sd({} relative to {})", prefix, effects[k].label, effects[*pivot].label);
      }
      entries_.push_back(std::move(entry));
    }
  }
}

}  // namespace halfturn::regression
