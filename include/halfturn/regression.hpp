// Generalised linear models: a table and a formula become a model to sample.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "halfturn/executor.hpp"
#include "halfturn/model.hpp"
#include "halfturn/table.hpp"

namespace halfturn {

struct RegressionOptions {
  std::string formula;  ///< As in R: "switch ~ dist100 * arsenic".
  /// gaussian, bernoulli, binomial, poisson, negbinomial, gamma, student_t, ordinal or categorical.
  std::string family = "gaussian";
  std::string link;     ///< Empty for the family's usual link; bernoulli and binomial also take probit.
  std::string weights;  ///< A column that multiplies each row's log-likelihood; empty for none.
  /// Such as "dist100=normal(0,1)". The name is a parameter's label, or `b` for all slopes at once.
  std::vector<std::string> priors;
  double prior_scale = 2.5;  ///< The c of the slopes' default prior, normal(0, c * s / sd(column)).
  /// The revision of the defaults and coding rules. A stored run keeps its own, so it resumes as the same
  /// model.
  std::size_t revision = 2;
};

/// The columns that make_regression() will read; empty if it reads them all. Throws InputError if the formula
/// does not parse.
std::vector<std::string> regression_columns(const RegressionOptions& options);

/// `table` with the `columns` and `label_columns` that make_regression() needs. Throws InputError likewise.
TableOptions make_table_options(const RegressionOptions& options, TableOptions table = {});

/// Throws InputError if the options or the data cannot be used. Move the table in to keep memory low.
std::unique_ptr<Model> make_regression(Table table, const RegressionOptions& options, Executor& executor);

}  // namespace halfturn
