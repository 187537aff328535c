// The prior of one parameter, as users write it, and the joint prior of a position.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfturn/model.hpp"
#include "model/regression/special.hpp"

namespace halfturn::regression {

/// On a positive parameter, the first three are cut off at zero. Under the last, one over the square root of
/// the parameter is exponential.
enum class Distribution { normal, student_t, cauchy, exponential, gamma, inv_sqrt_exponential };

struct Prior {
  Distribution distribution = Distribution::normal;
  double location = 0;
  double scale = 1;  ///< One over the rate; for inv_sqrt_exponential, its square.
  double shape = 1;  ///< The gamma's shape, or the degrees of freedom.

  bool is_normal() const { return distribution == Distribution::normal; }
  bool needs_positive() const { return distribution >= Distribution::exponential; }
  /// The prior of (parameter - centre) / unit.
  Prior in_units(double centre, double unit) const {
    return {distribution, (location - centre) / unit, scale / unit, shape};
  }
  /// Up to a constant.
  Slope<> log_density(double x) const;
  /// The density of log x, for a positive parameter x.
  Slope<> log_density_of_log(double log_x) const;
  /// Where that is highest; approximate for a cut-off student_t or cauchy.
  double get_mode_of_log() const;
  /// Minus the second derivative of a coefficient's log density, and its least value. Its greatest is at the
  /// location.
  double curvature(double x) const;
  double least_curvature() const;
  std::string text() const;
};

/// Reads text such as "student_t(3, 0, 2.5)". Throws InputError.
Prior parse_prior(std::string_view text, bool positive);
/// Reads text such as "lkj(2)", and returns the number. Throws InputError.
double parse_lkj(std::string_view text);

/// Independent priors for the coefficients, and then for the scales, whose logs a position holds.
class JointPrior {
 public:
  JointPrior() = default;
  JointPrior(std::vector<Prior> coefficients, std::vector<Prior> scales);

  std::span<const Prior> coefficients() const { return coefficients_; }
  std::span<const Prior> scales() const { return scales_; }
  bool coefficients_are_normal() const { return others_.empty(); }

  /// Adds the log density and its gradient to those of the batch.
  void add_to(const Batch& batch) const;

 private:
  double add_gradient(const double* position, double* gradient) const;

  std::vector<Prior> coefficients_;
  std::vector<Prior> scales_;
  std::vector<double> locations_;
  std::vector<double> precisions_;   ///< 0 where the prior is not normal.
  std::vector<std::size_t> others_;  ///< Where it is not.
};

}  // namespace halfturn::regression
