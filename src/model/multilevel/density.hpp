// The posterior density of a position: the changes of variables, the likelihood and the priors together.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "halfturn/random.hpp"
#include "model/multilevel/head.hpp"
#include "model/multilevel/levels.hpp"
#include "model/multilevel/ordinal.hpp"
#include "model/multilevel/statistics.hpp"
#include "model/regression/prior.hpp"

namespace halfturn::multilevel {

/// The model, whatever its coordinates.
struct Problem {
  Rows rows;
  regression::FamilyChoice family;
  regression::JointPrior prior;  ///< Of Density::parameters().
  double concentration = 1;      ///< Of the correlations' LKJ prior.
  Cutpoints cutpoints;
  /// RegressionOptions::revision. A stored run resumes only in the coordinates of its own.
  std::size_t revision = 1;
};

/// How a position stands for the parameters. The posterior is the same whatever this holds.
struct Coordinates {
  HeadMap head;
  std::vector<LevelMap> levels;
  double precision_power = 0;  ///< The family's precision is its first scale to this power.
  std::optional<Statistics> statistics;
};

/// One thread's room for evaluations. It refers to the problem and to the coordinates.
class Density {
 public:
  Density(const Problem& problem, const Coordinates& coordinates, Executor& executor);

  /// Returns the log density if it is wanted. The gradient may be null.
  double evaluate(const double* position, double* gradient, bool wants_value = true);
  /// The two halves of that. Between them, a team has to add_up() the result of the first, unless it is null.
  Score* begin(const double* position);
  double finish(const double* position, double* gradient, bool wants_value);
  /// Finds the parameters alone, and draws the integrated levels if it is given a generator.
  void move_to(const double* position, Random* random = nullptr);
  /// Finds the parameters and the coefficients' terms from a head, and leaves the levels as they are.
  void move_to_head(const Numbers& head);
  /// Writes the coordinates that stand for a head.
  void invert(const Numbers& head, double* position);

  const Numbers& head() const { return head_; }
  /// The head as far as the sds, with cutpoints in place of their coordinates.
  const Numbers& parameters() const { return parameters_; }
  const Numbers& terms() const { return terms_; }
  std::span<Covariance> covariances() { return covariances_; }

 private:
  void set_covariances();
  void set_terms();
  void pull_back(const double* position, double* gradient);

  const Problem& problem_;
  const Layout& layout_;
  const Coordinates& coordinates_;
  HeadPass head_pass_;
  std::vector<Covariance> covariances_;
  std::vector<LevelPass> level_passes_;
  RowPass row_pass_;
  double precision_ = 1;
  double log_density_ = 0;  ///< Of the correlations, and the head's Jacobians.
  Numbers head_, parameters_, terms_;
  bool in_range_ = true;
  Score score_;
  Numbers head_gradient_, parameter_gradient_;
  Numbers step_, scratch_;
};

/// The family's scales among the head.
Scales scales_of(const Layout& layout, const Numbers& head);

}  // namespace halfturn::multilevel
