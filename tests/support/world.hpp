// A multilevel model written the slow, obvious way: it draws parameters and data, and gives their density.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "halfturn/random.hpp"
#include "support/regressions.hpp"

namespace halfturn::testing {

/// Parameters by their labels.
using Values = std::map<std::string, double>;

/// Correlated effects of the grouping a, b, c or a:b. A slope is x or z, and the intercept is "".
struct Block {
  std::string grouping;
  std::vector<std::string> slopes{""};

  std::string label(std::size_t k) const { return grouping + (slopes[k].empty() ? "" : ":" + slopes[k]); }
};

struct Structure {
  std::string terms;  ///< What follows y ~ x + f.
  std::vector<Block> blocks;
};

/// "probit" is among them.
extern const std::vector<std::string> all_families;

class World {
 public:
  /// The groupings a, b and c have 3, `levels` and 2 levels of unequal sizes. A `weighted` table has weights
  /// and, unless it is categorical, an offset.
  World(const std::string& family, Structure structure, std::size_t rows, std::size_t levels, bool weighted,
        Random& random);

  /// Priors that do not depend on the response, and are narrow enough to draw data from.
  void use_narrow_priors();
  /// From the narrow priors, with the groups' sds multiplied by `inflation`.
  Values draw_parameters(Random& random, double inflation = 1) const;
  /// Returns false if some category is missing from it.
  bool draw_response(const Values& values, Random& random);

  Problem problem() const;
  long double log_likelihood(const Values& values) const;
  /// Under the default priors, and LKJ(concentration).
  long double log_prior(const Values& values, double concentration = 1) const;

 private:
  bool has_categories() const { return options_.family == "ordinal" || options_.family == "categorical"; }
  std::vector<std::string> prefixes() const;
  std::vector<double> scales(const Values& values) const;
  std::string level(const std::string& grouping, std::size_t row) const;
  std::vector<std::string> levels(const std::string& grouping) const;
  double predictor(const Values& values, const std::string& prefix, std::size_t row) const;
  std::vector<double> chances(const Values& values, std::size_t row) const;
  double at_centres(const Values& values, const std::string& prefix) const;
  double draw_number(const Values& values, std::size_t row, Random& random) const;
  void draw_block(const Block& block, const std::string& prefix, double inflation, Random& random,
                  Values& values) const;
  long double log_prior_of_block(const Values& values, const Block& block, const std::string& prefix,
                                 long double s, double concentration) const;

  RegressionOptions options_;
  Structure structure_;
  std::size_t rows_;
  std::map<std::string, std::vector<double>> numbers_;
};

Values by_label(const std::vector<Column>& columns, std::span<const double> row);

}  // namespace halfturn::testing
