// A prior predictive check of each estimate (Box 1980), measured in log density so that it suits any prior.
#include "model/regression/prior_conflicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/text.hpp"

namespace halfturn::regression {
namespace {

/// With the log of the parameter count added, a false alarm rate of about 1 in 1,000 fits under normal
/// priors.
constexpr double conflict_threshold = 5;
/// The posterior sds by which a prior must move its parameter to be reported, unless the user chose a normal.
constexpr double min_shift = 0.5;
constexpr std::size_t max_listed_conflicts = 3;

/// One prior, on the scale of a position.
struct MarginalPrior {
  const Prior& prior;
  bool is_scale;

  double get_mode() const { return is_scale ? prior.get_mode_of_log() : prior.location; }
  double get_log_density(double x) const {
    return (is_scale ? prior.log_density_of_log(x) : prior.log_density(x)).value;
  }
  /// The fall in log density from the mode to x.
  double get_penalty(double x) const { return get_log_density(get_mode()) - get_log_density(x); }
};

MarginalPrior get_marginal(const JointPrior& joint, std::size_t index) {
  const std::size_t count = joint.coefficients().size();
  return {index < count ? joint.coefficients()[index] : joint.scales()[index - count], index >= count};
}

/// The least total penalty of likelihood and prior. For a normal prior it is half the square of
/// (estimate - location) / sqrt(sd^2 + scale^2).
double measure_conflict(const MarginalPrior& prior, double estimate, double sd) {
  double conflict = prior.get_penalty(estimate);
  for (int step = -80; step <= 80 && conflict > conflict_threshold; ++step) {
    const double move = (prior.get_mode() - estimate) / (1 + std::exp(step / 4.0));
    conflict = std::min(conflict, 0.5 * std::pow(move / sd, 2) + prior.get_penalty(estimate + move));
  }
  return conflict;
}

}  // namespace

bool may_priors_matter(const Parameters& parameters, const Marginals& posterior) {
  const JointPrior joint = parameters.prior();
  for (Index k = 0; k < posterior.means.size(); ++k) {
    const MarginalPrior marginal = get_marginal(joint, k);
    const double penalty = marginal.get_penalty(posterior.means[k]);
    if (marginal.is_scale) {
      // The default priors of scales have flat tails on the side of a close fit.
      if (parameters.has_user_prior(k) || penalty > conflict_threshold - 1) return true;
    } else if (penalty > 2 ||
               std::pow(posterior.sds[k], 2) * marginal.prior.curvature(marginal.prior.location) > 0.5) {
      return true;
    }
  }
  return false;
}

std::optional<Message> find_prior_conflicts(const Parameters& parameters, const Marginals& likelihood,
                                            const Marginals& posterior) {
  const JointPrior joint = parameters.prior();
  const Index count = likelihood.means.size();
  std::vector<std::pair<double, Index>> conflicts;
  for (Index k = 0; k < count; ++k) {
    const MarginalPrior marginal = get_marginal(joint, k);
    const double conflict = measure_conflict(marginal, likelihood.means[k], likelihood.sds[k]);
    const bool is_shifted =
        std::abs(posterior.means[k] - likelihood.means[k]) > min_shift * likelihood.sds[k];
    const bool is_user_normal = parameters.has_user_prior(k) && marginal.prior.is_normal();
    if (conflict > conflict_threshold + std::log(count) && (is_shifted || is_user_normal))
      conflicts.emplace_back(-conflict, k);
  }
  if (conflicts.empty()) return std::nullopt;
  std::ranges::sort(conflicts);
  const std::string priors = listed(conflicts.size(), max_listed_conflicts, [&](std::size_t rank) {
    const Index k = conflicts[rank].second;
    return fmt::format("{} (the data alone suggest {:.4g})", parameters.format_prior(k),
                       parameters.to_data_units(k, likelihood.means[k]));
  });
  const bool is_single = conflicts.size() == 1;
  return Message("prior_conflict",
                 fmt::format("The {} {} {} with the data, so the posterior depends on {}. Check the units, "
                             "or widen {} with --prior.",
                             is_single ? "prior" : "priors", priors, is_single ? "conflicts" : "conflict",
                             is_single ? "it" : "them", is_single ? "it" : "them"));
}

}  // namespace halfturn::regression
