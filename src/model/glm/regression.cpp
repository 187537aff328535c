// The steps from a table and a formula to a model.
#include "halfturn/regression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/collective.hpp"
#include "base/text.hpp"
#include "design/build.hpp"
#include "halfturn/error.hpp"
#include "halfturn/prior_predictive.hpp"
#include "halfturn/split.hpp"
#include "model/multilevel/multilevel.hpp"
#include "model/multilevel/prior_draws.hpp"
#include "model/regression/newton.hpp"
#include "model/regression/notes.hpp"
#include "model/regression/posterior.hpp"
#include "model/regression/robust_starts.hpp"
#include "model/split/wrapper.hpp"

namespace halfturn {
namespace regression {
namespace {

/// Nanoseconds that one step of the search for separation may take.
constexpr double separation_budget = 2e5;

/// Beyond this, the search for modes is left to warm-up, which needs no Hessian.
constexpr std::size_t max_newton_dimension = 4000;

std::vector<double> first_guess(const Design& design, const Observations& data, FamilyChoice family,
                                const Parameters& parameters) {
  std::vector<double> position = parameters.get_default_position();
  if (design.intercept && !family.has_categories())
    position.front() = estimate_intercept(data, family, *design.team);
  std::size_t sds = 0;
  for (const Grouping& grouping : design.groupings) sds += grouping.effects.size();
  if (family.name == FamilyName::student_t) position[position.size() - sds - 1] = std::log(10);
  return position;
}

Description outline(const Design& design, FamilyChoice family, const RegressionOptions& options) {
  Description description{.name = "regression"};
  description.outline = {"formula: " + options.formula,
                         fmt::format("family: {} ({} link)", to_string(family.name), to_string(family.link)),
                         fmt::format("rows: {}", design.team_rows)};
  if (options.weights.empty()) return description;
  const double weight =
      total(*design.team, std::accumulate(design.weights.begin(), design.weights.end(), 0.0));
  description.outline.push_back(
      fmt::format("weights: {}, which amount to {:.7g} observations", options.weights, weight));
  return description;
}

DesignOptions make_design_options(const RegressionOptions& options, FamilyChoice family) {
  return {options.weights, family.has_categories(), family.name == FamilyName::ordinal, options.revision};
}

Design design_for(Table table, FamilyChoice family, const RegressionOptions& options, Team& team,
                  Executor& executor) {
  if (!(options.prior_scale > 0 && std::isfinite(options.prior_scale))) {
    throw InputError(fmt::format("The prior scale is {}, but it must be positive; the default is 2.5.",
                                 options.prior_scale));
  }
  return build_design(options.formula, std::move(table), make_design_options(options, family), executor,
                      team);
}

/// Gives columns that span a constant an explicit intercept, and standardises the columns of group effects. A
/// prior that the user sets is on the reported parameter, so what it names is not recoded.
Standardization standardize_design(Design& design, FamilyChoice family, const RegressionOptions& options) {
  Standardization standardization{.revision = options.revision};
  for (const Grouping& grouping : design.groupings)
    standardization.effects.emplace_back(grouping.effects.size());
  const bool lacks_intercept = !design.intercept && family.name != FamilyName::ordinal;
  if (options.revision == 1 || (!lacks_intercept && design.groupings.empty())) return standardization;
  const Parameters as_written(design, standardization, family, options);
  for (std::size_t index = 0; index < design.groupings.size(); ++index) {
    Grouping& grouping = design.groupings[index];
    standardization.effects[index] = standardize_effects(grouping, design, [&](std::size_t k) {
      return as_written.has_user_prior_on_effect(grouping.effects[k]);
    });
  }
  if (!lacks_intercept) return standardization;
  const std::optional<ConstantSpan>& span = standardization.span = find_constant_span(design);
  standardization.through_origin = !span;
  if (!span) return standardization;
  for (std::size_t j = 0; j < span->weights.size(); ++j) {
    if (span->weights[j] != 0 && as_written.has_user_prior_on_column(j)) return standardization;
  }
  replace_column_by_intercept(design, span->pivot);
  return standardization;
}

/// Standardises the design and the observations.
Regression begin_regression(Description description, Design& design, Observations& data, FamilyChoice family,
                            const RegressionOptions& options) {
  data.allow_precise_sums = options.revision > 1;
  Standardization standardization = standardize_design(design, family, options);
  for (const EffectCoding& coding : standardization.effects) {
    if (coding.distant_slope.empty()) continue;
    description.warnings.emplace_back("prior_conflict",
                                      fmt::format("The prior that you set for the sd of a varying intercept "
                                                  "holds where the column of {0} is 0, far "
                                                  "from its values, so it also forces sd({1}) towards 0. "
                                                  "Centre that column, or keep the default prior.",
                                                  quote(coding.distant_slope), coding.distant_slope));
  }
  if (family.link == Link::identity)
    standardize_response(data, design, standardization.through_origin, options.revision);
  set_predictor_scale(standardization, data, family, design);
  Regression regression{.parameters = Parameters(design, std::move(standardization), family, options),
                        .description = std::move(description)};
  regression.parameters.check_prior_scales();
  regression.has_heavy_tailed_errors = family.name == FamilyName::student_t;
  regression.parameters.describe(regression.description, design.coding_json, family);
  return regression;
}

SearchProblem make_search_problem(const Regression& regression, const Design& design,
                                  const Observations& data, FamilyChoice family, Executor& executor) {
  SearchProblem search{.parameters = regression.parameters,
                       .family = family,
                       .starts = {view(regression.guess)},
                       .total_weight = data.weight,
                       .min_sigma = 1e3 * data.resolution(),
                       .has_groups = !design.groupings.empty()};
  if (family.name != FamilyName::student_t || !search.is_worthwhile()) return search;
  const RobustStarts robust =
      find_robust_starts(design, data, regression.parameters.sampled_scaling(), search.starts[0], executor);
  search.starts.insert(search.starts.end(), robust.starts.begin(), robust.starts.end());
  search.tie_log_mass = robust.tie_log_mass;
  return search;
}

std::unique_ptr<Model> make_model(Design design, FamilyChoice family, const RegressionOptions& options,
                                  Executor& executor) {
  Description description = outline(design, family, options);
  Observations data = take_observations(design, family);
  // Notes name the columns as the formula codes them.
  const bool has_intercept = design.intercept;
  const bool separated = note_columns(design, data, family);
  Regression regression = begin_regression(std::move(description), design, data, family, options);
  Parameters& parameters = regression.parameters;
  const bool plain = design.groupings.empty() && !family.has_categories();
  if (plain) parameters.reduce(design, data);
  regression.prior = parameters.prior();
  regression.guess = first_guess(design, data, family, parameters);
  SearchProblem search = make_search_problem(regression, design, data, family, executor);
  if (!plain)
    return multilevel::make_multilevel(regression, std::move(search), design, std::move(data), executor);

  const double weight = data.weight;
  const double least_weight = data.least_weight;
  const double resolution = data.resolution();
  auto likelihood =
      std::make_unique<Likelihood>(design, parameters.sampled_scaling(), std::move(data), family, executor);
  const std::size_t coefficients = likelihood->coefficients();
  const bool checked = checks_collinearity(design);
  // Many columns make the statistics dear, and many more rows make a funnel unlikely.
  const bool summarised =
      family.name == FamilyName::gaussian &&
      (coefficients <= 1000 || (coefficients <= 2000 && design.team_rows < 4 * coefficients));
  const std::vector<double> gram = checked || summarised ? likelihood->gram(executor) : std::vector<double>{};
  if (checked && has_intercept) note_collinearity(design, gram);
  if (checked && family.binary() && !separated &&
      likelihood->gram_cost() * design.team->size() < separation_budget) {
    note_separation(design, *likelihood, regression.guess, least_weight, executor);
  }
  regression.description.notes = std::move(design.notes);
  const bool searches = search.is_worthwhile() && coefficients <= max_newton_dimension;
  if (summarised) {
    auto model = make_gaussian_posterior(regression, searches ? &search : nullptr, *likelihood, gram, weight,
                                         resolution, executor);
    if (model) return model;
  }
  if (searches)
    adopt_mode(regression, search_modes(search, make_newton_optimizer(search, *likelihood, executor)));
  return make_row_posterior(std::move(regression), std::move(likelihood));
}

}  // namespace
}  // namespace regression

std::vector<std::string> regression_columns(const RegressionOptions& options) {
  return needed_columns(options.formula, {.weights = options.weights});
}

TableOptions make_table_options(const RegressionOptions& options, TableOptions table) {
  table.columns = regression_columns(options);
  const auto family = regression::choose_family(options.family, options.link);
  table.label_columns = get_label_columns(options.formula, regression::make_design_options(options, family));
  return table;
}

std::unique_ptr<Model> make_regression(Table table, const RegressionOptions& options, Executor& executor) {
  return make_split_regression(std::move(table), options, team_of_one(), executor);
}

std::unique_ptr<Model> make_regression_prior(Table table, const RegressionOptions& options,
                                             Executor& executor) {
  return make_split_regression_prior(std::move(table), options, team_of_one(), executor);
}

std::unique_ptr<Model> make_split_regression(Table share, const RegressionOptions& options, Team& team,
                                             Executor& executor) {
  const auto family = regression::choose_family(options.family, options.link);
  Design design = regression::design_for(std::move(share), family, options, team, executor);
  std::unique_ptr<Model> own = regression::make_model(std::move(design), family, options, executor);
  return split::lead_or_serve(std::move(own), team, executor);
}

std::unique_ptr<Model> make_split_regression_prior(Table share, const RegressionOptions& options, Team& team,
                                                   Executor& executor) {
  const auto family = regression::choose_family(options.family, options.link);
  Design design = regression::design_for(std::move(share), family, options, team, executor);
  Description description = regression::outline(design, family, options);
  regression::Observations data = regression::take_observations(design, family);
  regression::Regression begun =
      regression::begin_regression(std::move(description), design, data, family, options);
  begun.prior = begun.parameters.prior();
  return split::lead_or_serve(multilevel::make_prior_model(std::move(begun), design, family), team, executor);
}

}  // namespace halfturn
