// Finds a regression's modes from the starts that its structure suggests, and weighs them by mass.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "model/regression/prior_conflicts.hpp"

namespace halfturn::regression {

/// The end of one optimizer run.
struct LocalMode : Marginals {
  double log_mass = -INFINITY;  ///< By Laplace's approximation, up to a constant that depends on the prior.
  bool converged = false;
  std::size_t run_index = 0;  ///< For the optimizer, to find what else it kept of this run.
};

/// Maximizes the posterior under `prior` from standardised parameters. Returns nothing if it overflows.
using Optimizer = std::function<std::optional<LocalMode>(const Vector& start, const JointPrior& prior)>;

struct SearchProblem {
  const Parameters& parameters;
  FamilyChoice family;
  std::vector<Vector> starts;  ///< The first is the guess.
  double total_weight = 0;     ///< Of the rows.
  double min_sigma = 0;        ///< A smaller sigma is the rounding of the response.
  bool has_groups = false;
  /// Under student_t, the log mass of the spike in which sigma fits only the most frequent response.
  double tie_log_mass = -INFINITY;

  /// The rows, less the coefficients.
  double get_residual_freedom() const;
  /// False if the data alone determine no estimate, or if revision 1 fixes the coordinates of a stored run.
  bool is_worthwhile() const;
  bool is_log_concave() const;
  /// Whether the family's first scale has reached the value that means an exact fit.
  bool has_collapsed(const Vector& values) const;
  /// Throws InputError.
  [[noreturn]] void throw_collapse_error() const;
};

struct SearchResult {
  std::optional<LocalMode> dominant;  ///< Not converged only if no run was.
  std::vector<Message> warnings;
};

/// Throws InputError if a run shows that the posterior is improper.
SearchResult search_modes(const SearchProblem& problem, const Optimizer& optimize);

/// Picks the mode with the most mass, and warns of any other that has a real fraction of it. `likelihood`, if
/// given, is the fit under flat priors, with which the priors are compared.
SearchResult compare_modes(const SearchProblem& problem, std::span<const LocalMode> modes,
                           std::optional<Marginals> likelihood);

}  // namespace halfturn::regression
