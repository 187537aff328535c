// The distribution of one row's response in every draw, given its linear predictors.
#pragma once

#include <memory>
#include <span>

#include "halfturn/random.hpp"
#include "predict/parameters.hpp"
#include "predict/record.hpp"

namespace halfturn::prediction {

/// `linear` is [predictor][padded draws], and `values` has room for the padded draws of every output.
class Outcome {
 public:
  virtual ~Outcome() = default;

  /// One output, or one for each category.
  virtual void mean(const double* linear, std::span<double> values) const = 0;
  /// `response` is a number, a count of successes or the index of a category.
  virtual void log_density(const double* linear, double response, double trials,
                           std::span<double> values) const = 0;
  /// Replaces the first output of the means by responses.
  virtual void simulate(double trials, Random& random, std::span<double> values) const = 0;
};

/// The outcome refers to the draws.
std::unique_ptr<Outcome> make_outcome(const Record& record, const ParameterDraws& draws);

}  // namespace halfturn::prediction
