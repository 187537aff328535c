// Leave-one-out cross-validation by Pareto-smoothed importance sampling, and the comparison of fits by it.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "halfturn/executor.hpp"
#include "halfturn/fit.hpp"
#include "halfturn/message.hpp"
#include "halfturn/table.hpp"

namespace halfturn {

struct LooOptions {
  /// The variable that holds the pointwise log-likelihood of a model other than a regression.
  std::string variable = "log_lik";
  /// ESS over draws, which sets how long a tail is smoothed. By default it is the parameters' mean, as in
  /// ArviZ.
  std::optional<double> relative_efficiency;
};

/// A sum over observations, with its standard error.
struct Estimate {
  double value = 0;
  double se = 0;
};

struct LooPoint {
  std::size_t row = 0;  ///< Its place in the table or the variable, from 1.
  double elpd = 0;
  double p = 0;
  /// NaN if the weights are too even to have a tail, which is harmless; infinite if no tail could be fitted.
  double pareto_k = 0;
};

/// What tells whether two fits are of the same observations. Only a regression has the first five members.
struct LooData {
  std::string response;  ///< Its label.
  std::size_t table_rows = 0;
  bool discrete = false;
  std::vector<double> values;           ///< The response at each point.
  std::vector<double> weights;          ///< Times the trials.
  std::optional<std::string> checksum;  ///< Of a Stan model's or plug-in's data, if the fit recorded it.
};

struct Loo {
  Estimate elpd;  ///< The expected log predictive density; higher is better.
  Estimate p;     ///< The effective number of parameters.
  std::vector<LooPoint> points;
  std::size_t draws = 0;
  double relative_efficiency = 1;
  double k_limit = 0.7;        ///< A larger Pareto k is unreliable with this many draws.
  std::size_t unreliable = 0;  ///< The points beyond that limit.
  std::vector<Message> warnings;
  LooData data;
};

/// Of a regression, whose table is read again from its file, or of a fit with a log-likelihood variable.
/// Throws InputError.
Loo loo(const Fit& fit, const LooOptions& options = {}, Executor& executor = serial_executor());
/// Of a regression, given the table that it was fitted to.
Loo loo(const Fit& fit, Table table, const LooOptions& options = {}, Executor& executor = serial_executor());

struct ComparedFit {
  std::string name;
  Estimate elpd;
  Estimate difference;  ///< From the best fit, paired by observation.
  double p = 0;
  double weight = 0;  ///< In the mixture of the fits that predicts best (stacking).
  std::size_t unreliable = 0;
};

struct Comparison {
  std::vector<ComparedFit> fits;  ///< The best first.
  std::string verdict;            ///< In plain words.
  std::vector<Message> warnings;
  std::vector<Message> notes;
};

/// Throws InputError unless there are two or more, all of the same observations.
Comparison compare(std::span<const Loo> fits, std::span<const std::string> names);

/// For people, without the warnings.
std::string to_text(const Loo& loo);
std::string to_text(const Comparison& comparison);
/// For programs. A figure that is not finite is null.
std::string to_json(const Loo& loo, bool pointwise = false);
std::string to_json(const Comparison& comparison);

}  // namespace halfturn
