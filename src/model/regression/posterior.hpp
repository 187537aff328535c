// The two models that a regression becomes, and what they share.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "halfturn/abilities.hpp"
#include "halfturn/model.hpp"
#include "model/regression/likelihood.hpp"
#include "model/regression/mode_search.hpp"
#include "model/regression/parameters.hpp"

namespace halfturn::regression {

/// What is known of a regression once its table is gone.
struct Regression {
  Parameters parameters;
  JointPrior prior;
  Description description;
  std::vector<double> guess;
  bool has_heavy_tailed_errors = false;
  bool guess_is_dominant_mode = false;
};

class Posterior : public Model, public HasGuess, public HasHessian {
 public:
  explicit Posterior(Regression regression) : regression_(std::move(regression)) {}

  std::size_t dimension() const override { return regression_.guess.size(); }
  std::vector<Column> columns() const override { return regression_.parameters.columns(); }
  Description describe() const override { return regression_.description; }
  void guess(std::span<double> position) const override;
  bool has_one_mode() const override {
    return regression_.guess_is_dominant_mode ||
           (regression_.prior.coefficients_are_normal() && !regression_.has_heavy_tailed_errors);
  }
  bool is_guess_in_dominant_mode() const override { return regression_.guess_is_dominant_mode; }

 protected:
  Regression regression_;
};

/// Makes the dominant mode the guess, and adds the search's warnings to the description.
void adopt_mode(Regression& regression, SearchResult result);

/// Evaluates the likelihood by a pass over its rows.
std::unique_ptr<Model> make_row_posterior(Regression regression, std::unique_ptr<Likelihood> likelihood);

/// Evaluates a gaussian likelihood from its sufficient statistics, of which `gram` is one, and `weight`, the
/// sum of the weights, another. Returns null, and leaves `regression` alone, if rounding would spoil them.
/// Throws InputError if the response is fitted exactly. Compares the modes if `search` is not null.
std::unique_ptr<Model> make_gaussian_posterior(Regression& regression, const SearchProblem* search,
                                               const Likelihood& likelihood, std::span<const double> gram,
                                               double weight, double resolution, Executor& executor);

}  // namespace halfturn::regression
