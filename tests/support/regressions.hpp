// Generated regressions, and their posterior density written the slow, obvious way in long double.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "halfturn/regression.hpp"

namespace halfturn::testing {

/// What a generated table looks like.
struct Shape {
  std::string name;
  std::size_t rows = 300;
  std::size_t continuous =
      2;              ///< Columns x0, x1, ...; there are also `rare`, `whole`, `f`, `g`, `e` and `w`.
  std::string terms;  ///< The formula's right side.
  bool weighted = false;
};

struct Problem {
  Table table;
  RegressionOptions options;

  std::unique_ptr<Model> model(Executor& executor = serial_executor()) const {
    return make_regression(table, options, executor);
  }
};

/// `family` may also be "probit".
Problem generate(const std::string& family, const Shape& shape, std::uint64_t seed = 1);

/// A logistic regression that warm-up gives sketched kicks.
Problem with_rare_levels();

std::pair<long double, long double> mean_and_sd(const std::vector<double>& values);

/// One row's log-likelihood, up to a constant.
long double naive_row_term(const RegressionOptions& options, long double y, long double failures,
                           long double predictor, std::span<const double> scales);

/// The m and s of the default priors.
std::pair<long double, long double> get_naive_location_and_scale(const std::string& family,
                                                                 std::vector<double> response,
                                                                 const std::vector<double>& offset,
                                                                 const std::vector<double>& weights);
/// The default log prior density of the family's own parameters.
long double get_naive_scale_prior(const std::string& family, std::span<const double> scales, long double s);

/// The log posterior density of the reported parameters under the default priors, up to a constant.
class NaiveDensity {
 public:
  explicit NaiveDensity(const Problem& problem);
  long double operator()(std::span<const double> parameters) const {
    return log_likelihood(parameters) + log_prior(parameters);
  }
  long double log_likelihood(std::span<const double> parameters) const;
  long double log_prior(std::span<const double> parameters) const;

 private:
  RegressionOptions options_;
  bool intercept_ = true;
  std::vector<std::vector<double>> columns_;
  std::vector<std::size_t> indicators_;  ///< The columns of a factor that has one for each level.
  std::vector<double> response_, failures_, offset_, weights_;
};

/// `count` points scattered around the model's guess.
std::vector<double> scatter(const Model& model, std::size_t count, double spread, std::uint64_t seed = 2);
std::vector<double> report(const Model& model, std::span<const double> position, std::uint64_t seed = 0);

struct Results {
  std::vector<double> values;
  std::vector<double> gradients;
};
Results evaluate(const Model& model, std::span<const double> positions, bool rough = false,
                 Executor& executor = serial_executor());

}  // namespace halfturn::testing
