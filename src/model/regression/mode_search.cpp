// Optimizes from the given starts and, where priors matter, from the likelihood's maximum and the prior's
// centre.
#include "model/regression/mode_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "halfturn/error.hpp"

namespace halfturn::regression {
namespace {

constexpr double min_residual_freedom = 2;
/// Beyond this shape, the coefficient of variation is within 10 times the rounding of its square.
constexpr double max_gamma_shape = 1e14;
/// Two runs ended in separate modes if some parameter differs by this many of its larger sd.
constexpr double min_mode_distance = 2.5;
/// Laplace's approximation can be off by a small factor, so this is well below a fraction that would matter.
constexpr double min_mass_fraction = 0.002;
/// With more, further Hessians are a real part of the fit's cost, so default priors are taken on trust.
constexpr std::size_t max_routine_coefficient_count = 500;
constexpr std::size_t max_flipped_coefficients = 24;

const LocalMode& get_dominant(std::span<const LocalMode> modes) {
  return *std::ranges::max_element(
      modes, {}, [](const LocalMode& mode) { return std::pair(mode.converged, mode.log_mass); });
}

/// Each parameter's difference, in the larger of its sds.
Vector measure_distances(const LocalMode& one, const LocalMode& other) {
  return (one.means - other.means).array().abs() / one.sds.array().max(other.sds.array());
}

std::optional<Message> find_rival_mode(const SearchProblem& problem, std::span<const LocalMode> modes) {
  const Parameters& parameters = problem.parameters;
  // With group terms, the optimizer is coarser, and its sds hold the levels' coordinates fixed.
  const double min_distance = (problem.has_groups ? 2 : 1) * min_mode_distance;
  const LocalMode& dominant = get_dominant(modes);
  const LocalMode* rival = nullptr;
  for (const LocalMode& mode : modes) {
    if (!mode.converged || !(measure_distances(mode, dominant).maxCoeff() > min_distance)) continue;
    if (rival == nullptr || mode.log_mass > rival->log_mass) rival = &mode;
  }
  if (rival == nullptr) return std::nullopt;
  const double fraction = 1 / (1 + std::exp(dominant.log_mass - rival->log_mass));
  if (fraction < min_mass_fraction) return std::nullopt;
  const Vector distances = measure_distances(*rival, dominant);
  // A coefficient tells the user more than a scale does.
  const auto coefficients = distances.head(parameters.coefficients());
  Index k = 0;
  if (coefficients.size() == 0 || !(coefficients.maxCoeff(&k) > min_distance)) distances.maxCoeff(&k);
  return Message(
      "multiple_modes",
      fmt::format(
          "The posterior has separate modes, so do not trust these draws to cover it. The chains started in "
          "the largest, where {} is near {:.4g}; another, near {:.4g}, has about {:.2g}% of the mass. Look "
          "for outliers, subgroups or a prior that conflicts with the data, or sample each mode with --init.",
          parameters.get_prior_subject(k), parameters.to_data_units(k, dominant.means[k]),
          parameters.to_data_units(k, rival->means[k]), 100 * fraction));
}

class Search {
 public:
  Search(const SearchProblem& problem, const Optimizer& optimize)
      : problem_(problem), optimize_(optimize), prior_(problem.parameters.prior()) {}

  SearchResult run() {
    for (const Vector& start : problem_.starts) add_mode(start);
    if (modes_.empty()) return {};
    if (!problem_.is_worthwhile()) return compare_modes(problem_, modes_, {});
    if (problem_.family.name == FamilyName::student_t) add_small_sigma_mode();
    if (problem_.tie_log_mass > get_dominant(modes_).log_mass) problem_.throw_collapse_error();
    if (!may_priors_matter(problem_.parameters, get_dominant(modes_)))
      return compare_modes(problem_, modes_, {});
    const std::optional<LocalMode> likelihood = maximize_likelihood();
    if (!problem_.is_log_concave()) {
      if (likelihood) add_mode(likelihood->means);
      add_prior_centre_mode();
      if (likelihood) flip_coefficients(*likelihood);
    }
    return compare_modes(problem_, modes_, likelihood);
  }

 private:
  void add_mode(const Vector& start) {
    std::optional<LocalMode> mode = optimize_(start, prior_);
    if (!mode) return;
    if (!problem_.has_collapsed(mode->means)) {
      modes_.push_back(*std::move(mode));
      return;
    }
    // Under student_t the density is also unbounded where the coefficients interpolate as many rows, but such
    // a spike has no mass. An ordinary fit of the standardised response has a log mass of about -1 for each
    // row.
    const bool has_mass = mode->log_mass > -problem_.get_residual_freedom();
    if (problem_.family.name != FamilyName::student_t || has_mass || (problem_.has_groups && modes_.empty()))
      problem_.throw_collapse_error();
  }

  /// A tight cluster of rows makes a mode with a small sigma, in which all other rows are outliers.
  void add_small_sigma_mode() {
    Vector start = get_dominant(modes_).means;
    const std::size_t log_sigma = prior_.coefficients().size();
    start[log_sigma] -= 2;
    start[log_sigma + 1] = 0;
    add_mode(start);
  }

  /// The maximum under nearly flat priors.
  std::optional<LocalMode> maximize_likelihood() const {
    const JointPrior flat = problem_.parameters.make_flat_prior();
    std::vector<Vector> starts(problem_.starts.begin() + 1, problem_.starts.end());
    starts.push_back(get_dominant(modes_).means);
    // A prior far from the data leaves a mode from which the optimizer may not return.
    if (problem_.parameters.has_any_user_prior()) starts.push_back(problem_.starts.front());
    std::vector<LocalMode> maxima;
    for (const Vector& start : starts) {
      std::optional<LocalMode> maximum = optimize_(start, flat);
      if (maximum && maximum->converged && !problem_.has_collapsed(maximum->means))
        maxima.push_back(*std::move(maximum));
    }
    return maxima.empty() ? std::nullopt : std::optional(get_dominant(maxima));
  }

  /// Holds the coefficients at their priors' locations while the scales grow to explain the misfit.
  void add_prior_centre_mode() {
    std::vector<Prior> coefficients(prior_.coefficients().begin(), prior_.coefficients().end());
    Vector start = problem_.starts.front();
    for (std::size_t j = 0; j < problem_.parameters.linear_coefficients(); ++j) {
      start[j] = coefficients[j].location;
      coefficients[j] = {.location = start[j], .scale = std::min(0.1 * coefficients[j].scale, 0.01)};
    }
    const JointPrior narrow(coefficients, {prior_.scales().begin(), prior_.scales().end()});
    if (const std::optional<LocalMode> held = optimize_(start, narrow)) add_mode(held->means);
  }

  /// Under a narrow heavy-tailed prior, each coefficient has a mode at the prior's location and one near its
  /// estimate. This tries the other one of each in turn, from the best combination so far.
  void flip_coefficients(const LocalMode& likelihood) {
    std::size_t flip_count = 0;
    for (std::size_t j = 0; j < problem_.parameters.linear_coefficients(); ++j) {
      const Prior& prior = prior_.coefficients()[j];
      const double estimate = likelihood.means[j];
      const double sd = likelihood.sds[j];
      if (-prior.least_curvature() * sd * sd < 1 ||
          std::abs(estimate - prior.location) < min_mode_distance * sd)
        continue;
      if (++flip_count > max_flipped_coefficients) return;
      Vector start = get_dominant(modes_).means;
      start[j] =
          std::abs(start[j] - estimate) < std::abs(start[j] - prior.location) ? prior.location : estimate;
      add_mode(start);
    }
  }

  const SearchProblem& problem_;
  const Optimizer& optimize_;
  JointPrior prior_;
  std::vector<LocalMode> modes_;
};

}  // namespace

double SearchProblem::get_residual_freedom() const {
  return total_weight - static_cast<double>(parameters.coefficients());
}

bool SearchProblem::is_worthwhile() const {
  const bool is_at_risk = family.name == FamilyName::student_t || parameters.has_any_user_prior();
  if (!is_at_risk && parameters.coefficients() > max_routine_coefficient_count) return false;
  return parameters.standardization().revision > 1 && !parameters.has_subspace() &&
         get_residual_freedom() >= min_residual_freedom;
}

bool SearchProblem::is_log_concave() const {
  return !has_groups && family.scale_names().empty() && parameters.prior().coefficients_are_normal();
}

bool SearchProblem::has_collapsed(const Vector& values) const {
  const std::size_t first_scale = parameters.coefficients();
  if (family.name == FamilyName::gamma) return values[first_scale] > std::log(max_gamma_shape);
  return family.link == Link::identity && !(std::exp(values[first_scale]) > min_sigma);
}

void SearchProblem::throw_collapse_error() const {
  if (family.name == FamilyName::student_t) {
    throw InputError(
        "Many values of the response are tied, or are fitted exactly, so under student_t sigma collapses to "
        "0 and "
        "has no proper posterior. Use negbinomial for counts, ordinal for ratings, or gaussian; or keep nu "
        "away "
        "from 0 with --prior 'nu=gamma(400,100)'.");
  }
  throw InputError(
      fmt::format("The predictors {}fit the response exactly, so {} has no proper posterior. Check whether "
                  "the response is "
                  "{}, or has an outlier so large that rounding hides the rest.",
                  has_groups ? "and the groups " : "", family.scale_names().front(),
                  has_groups ? "constant within groups" : "constant or computed from a predictor"));
}

SearchResult search_modes(const SearchProblem& problem, const Optimizer& optimize) {
  return Search(problem, optimize).run();
}

SearchResult compare_modes(const SearchProblem& problem, std::span<const LocalMode> modes,
                           std::optional<Marginals> likelihood) {
  SearchResult result{get_dominant(modes)};
  if (!result.dominant->converged) return result;
  if (likelihood) {
    if (auto conflict = find_prior_conflicts(problem.parameters, *likelihood, *result.dominant))
      result.warnings.push_back(*std::move(conflict));
  }
  if (auto rival = find_rival_mode(problem, modes)) result.warnings.push_back(*std::move(rival));
  return result;
}

}  // namespace halfturn::regression
