// The posterior from some of a regression's rows; unless it takes all, the family must have no scales.
#pragma once

#include <memory>
#include <span>

#include "model/regression/likelihood.hpp"
#include "model/regression/prior.hpp"

namespace halfturn::regression {

/// Fills the Hessian's rows and columns of the coefficients, from Likelihood::information() and their priors.
void fill_hessian(std::span<const double> information, const JointPrior& prior,
                  std::span<const double> position, std::span<double> matrix);

/// Fills the Hessian's rows and columns from `first` on by differences of the model's gradient.
void fill_hessian_by_differences(const Model& model, std::span<const double> position, std::size_t first,
                                 std::span<double> matrix, Executor& executor);

/// Every `stride`th block of rows, weighted up. The model has HasHessian, and refers to the arguments.
std::unique_ptr<Model> make_thinned(const Likelihood& likelihood, const JointPrior& prior,
                                    std::size_t stride);

/// These rows, in rising order, with their own weights. The model is as above.
std::unique_ptr<Model> make_subset(const Likelihood& likelihood, const JointPrior& prior,
                                   std::span<const std::uint32_t> rows);

}  // namespace halfturn::regression
