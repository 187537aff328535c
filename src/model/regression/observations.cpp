// Checks that a response is one that its family can have, and puts it on the likelihood's scale.
#include "model/regression/observations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/collective.hpp"
#include "base/names.hpp"
#include "halfturn/error.hpp"

namespace halfturn::regression {
namespace {

struct FamilyEntry {
  std::string_view name;
  Link usual_link;
  std::array<std::string_view, 2> scales;
};

/// In the order of FamilyName.
constexpr auto families = std::to_array<FamilyEntry>({
    {"gaussian", Link::identity, {"sigma"}},
    {"bernoulli", Link::logit},
    {"binomial", Link::logit},
    {"poisson", Link::log},
    {"negbinomial", Link::log, {"phi"}},
    {"gamma", Link::log, {"shape"}},
    {"student_t", Link::identity, {"sigma", "nu"}},
    {"ordinal", Link::logit},
    {"categorical", Link::logit},
});
constexpr std::array<std::string_view, 4> link_names{"identity", "logit", "probit", "log"};

constexpr std::size_t most_categories = 100;
constexpr double max_total_weight = 1e15;

const FamilyEntry& entry_of(FamilyName name) { return families.at(static_cast<std::size_t>(name)); }

bool is_count(double value) { return value >= 0 && value == std::floor(value) && value < 0x1p53; }

/// Refuses the first row that `allowed` rejects.
template <class Predicate>
void require(const Design& design, const std::vector<double>& values, Predicate allowed,
             std::string_view rule, std::string_view verb = "is") {
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (allowed(values[row], row)) continue;
    throw InputError(fmt::format("In row {}, the response '{}' {} {}, but {}.", design.row_number(row),
                                 design.response.label, verb, values[row], rule));
  }
}

void check_levels(Design& design, FamilyChoice family) {
  Response& response = design.response;
  const auto& levels = response.levels;
  if (!family.binary()) {
    throw InputError(fmt::format(
        "The response '{}' holds categories, such as '{}', but the {} family needs numbers. For two "
        "categories, use the bernoulli family; for more, ordinal or categorical.",
        response.label, levels.front(), to_string(family.name)));
  }
  if (levels.size() == 1 && (levels[0] == "TRUE" || levels[0] == "FALSE")) {
    std::ranges::fill(response.values, levels[0] == "TRUE" ? 1 : 0);
  } else if (levels.size() != 2) {
    const std::size_t shown = std::min<std::size_t>(levels.size(), 5);
    throw InputError(
        fmt::format("The response '{}' has {} level{} ('{}'{}), but the {} family needs two. Recode it as 0 "
                    "and 1, or use the ordinal or categorical family.",
                    response.label, levels.size(), levels.size() == 1 ? "" : "s",
                    fmt::join(levels.begin(), levels.begin() + shown, "', '"),
                    shown < levels.size() ? ", ..." : "", to_string(family.name)));
  } else {
    design.notes.emplace_back("response_coding",
                              fmt::format("The response '{}' counts '{}' as 1 and '{}' as 0.", response.label,
                                          levels[1], levels[0]));
  }
}

void check_categories(Design& design, FamilyChoice family) {
  const std::string& label = design.response.label;
  const std::vector<std::string>& levels = design.response.levels;
  if (levels.size() > most_categories) {
    throw InputError(fmt::format(
        "The response '{}' has {} different values, and the {} family takes at most {}. Merge some, or use a "
        "family for numbers.",
        label, levels.size(), to_string(family.name), most_categories));
  }
  if (family.name == FamilyName::ordinal) {
    design.notes.emplace_back(
        "response_coding",
        fmt::format(
            "The categories of '{}' are taken in the order '{}'. For another, write the response like "
            "factor(y, levels = c('low', 'high')).",
            label, fmt::join(levels, "' < '")));
    return;
  }
  if (!design.offset.empty())
    throw InputError("The categorical family has a predictor for each category, so no offset. Remove it.");
  design.notes.emplace_back("response_coding",
                            fmt::format("Each category of '{}' is compared with '{}'.", label, levels[0]));
}

void check_binomial(const Design& design) {
  const Response& response = design.response;
  if (!response.failures.empty()) {
    const auto count = [](double value, std::size_t) { return is_count(value); };
    constexpr std::string_view rule = "cbind(successes, failures) needs whole numbers that are not negative";
    require(design, response.values, count, rule, "has a success count of");
    require(design, response.failures, count, rule, "has a failure count of");
    return;
  }
  // As in R, a share of successes may come with its trials as the weight.
  const auto share = [&](double value, std::size_t row) {
    if (value <= 0 || value >= 1 || design.weights.empty()) return value == 0 || value == 1;
    const double successes = value * design.weights[row];
    return std::abs(successes - std::round(successes)) < 1e-3;
  };
  require(design, response.values, share,
          "the binomial family needs 0 or 1 there. Write counts as cbind(successes, failures)");
}

void check_support(const Design& design, FamilyChoice family) {
  const std::vector<double>& values = design.response.values;
  if (family.name == FamilyName::binomial) {
    check_binomial(design);
  } else if (!design.response.failures.empty()) {
    throw InputError(
        fmt::format("The response '{}' has two columns, which needs the binomial family, not {}.",
                    design.response.label, to_string(family.name)));
  } else if (family.name == FamilyName::bernoulli) {
    require(
        design, values, [](double y, std::size_t) { return y == 0 || y == 1; },
        "the bernoulli family needs 0 or 1. Recode it, or use the binomial family with "
        "cbind(successes, failures)");
  } else if (family.counts()) {
    require(
        design, values, [](double y, std::size_t) { return is_count(y); },
        fmt::format("the {} family needs whole numbers that are not negative. For a rate, give the count "
                    "and add offset(log(exposure)); for a measurement, use gamma or gaussian",
                    to_string(family.name)));
  } else if (family.name == FamilyName::gamma) {
    require(
        design, values, [](double y, std::size_t) { return y > 0; },
        "the gamma family needs positive numbers. Drop such rows, or use another family");
  }
}

void fold_trials(Observations& observations, const std::vector<double>& failures) {
  for (std::size_t row = 0; row < failures.size(); ++row) {
    const double trials = observations.response[row] + failures[row];
    observations.weights[row] *= trials;
    if (trials > 0) observations.response[row] /= trials;
  }
}

}  // namespace

std::string_view to_string(FamilyName name) { return entry_of(name).name; }
std::string_view to_string(Link link) { return link_names[static_cast<std::size_t>(link)]; }

std::vector<std::string> FamilyChoice::scale_names() const {
  const auto& scales = entry_of(name).scales;
  return {scales.begin(), std::ranges::find(scales, std::string_view())};
}

FamilyChoice choose_family(std::string_view family, std::string_view link) {
  std::array<std::string_view, families.size()> names;
  std::ranges::transform(families, names.begin(), &FamilyEntry::name);
  const auto name = parse_name<FamilyName>(family, names, "family");
  const FamilyChoice usual{name, entry_of(name).usual_link};
  if (link.empty() || link == to_string(usual.link)) return usual;
  if (usual.binary() && link == to_string(Link::probit)) return {name, Link::probit};
  throw InputError(fmt::format("The {} family has no link '{}'. Use {}.", family, link,
                               usual.binary() ? "logit or probit" : to_string(usual.link)));
}

void check_response(Design& design, FamilyChoice family) {
  if (family.has_categories()) {
    check_categories(design, family);
  } else if (!design.response.levels.empty()) {
    check_levels(design, family);
  }
  check_support(design, family);
}

Observations take_observations(Design& design, FamilyChoice family) {
  check_response(design, family);
  Observations observations{.response = std::move(design.response.values),
                            .weights = std::move(design.weights),
                            .offset = std::move(design.offset)};
  std::vector<double>& weights = observations.weights;
  for (const double weight : weights) {
    if (weight > 0) observations.least_weight = std::min(observations.least_weight, weight);
  }
  observations.least_weight = least(*design.team, {&observations.least_weight, 1});
  weights.resize(design.rows, 1);
  fold_trials(observations, std::exchange(design.response.failures, {}));
  observations.weight = total(*design.team, std::accumulate(weights.begin(), weights.end(), 0.0));
  if (observations.weight == 0)
    throw InputError("Every row has a weight of 0 or no trials, so there is nothing to fit.");
  if (!(observations.weight <= max_total_weight)) {
    throw InputError(fmt::format(
        "The weights and trials are too large: they add up to {:.3g}, and the limit is {:.0e}, beyond "
        "which rounding hides the likelihood. Rescale the weights.",
        observations.weight, max_total_weight));
  }
  return observations;
}

void standardize_response(Observations& observations, const Design& design, bool through_origin,
                          std::size_t revision) {
  std::vector<double>& y = observations.response;
  Team& team = *design.team;
  const auto rows = static_cast<double>(design.team_rows);
  const bool subtracts_offset = revision > 1 && any(team, !observations.offset.empty());
  if (subtracts_offset) {
    const std::vector<double> offset = std::exchange(observations.offset, {});
    for (std::size_t row = 0; row < offset.size(); ++row) y[row] -= offset[row];
    observations.magnitude = std::max(-least(team, offset), greatest(team, offset));
  }
  const double low = least(team, y);
  const double high = greatest(team, y);
  const double range = high - low;
  if (range == 0 || !std::isfinite(range)) {
    throw InputError(
        range == 0 ? fmt::format("The response '{}'{} is {} in every row, so there is no spread to "
                                 "model. Check the column and the family.",
                                 design.response.label, subtracts_offset ? " minus the offset" : "", low)
                   : fmt::format("The response '{}' is too large. Rescale it.", design.response.label));
  }
  double mean = 0;
  for (const double value : y) mean += (value - low) * (1 / rows);
  mean = total(team, mean) + low;
  double squares = 0;
  for (const double value : y) squares += ((value - mean) / range) * ((value - mean) / range);
  observations.scale = range * std::sqrt(total(team, squares) / (rows - 1));
  if (through_origin)
    observations.scale = std::hypot(mean, observations.scale * std::sqrt((rows - 1) / rows));
  observations.mean = mean;
  observations.centre = design.intercept ? mean : 0;
  observations.magnitude += std::abs(observations.centre);
  for (double& value : y) value = (value - observations.centre) / observations.scale;
  for (double& value : observations.offset) value /= observations.scale;
}

}  // namespace halfturn::regression
