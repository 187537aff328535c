// Non-Gaussian targets with known laws, and the two tests that every kernel must pass on them.
#pragma once

#include <functional>
#include <vector>

#include "base/vector.hpp"
#include "halfturn/density.hpp"
#include "kernel/ensemble.hpp"

namespace halfturn::testing {

/// The law exp(-potential) on the line, by quadrature over [low, high].
class Marginal {
 public:
  using Function = std::function<double(double)>;
  Marginal(Function potential, Function slope, double low = -40, double high = 40);

  double draw(Random& random) const;
  double expectation(const Function& function) const;

  Function potential;
  Function slope;

 private:
  double low_;
  double spacing_;
  std::vector<double> cumulative_;
};

/// The log of a Gamma(2) variable, shifted to have its mode at 0: a wall on one side, a flat tail on the
/// other.
Marginal log_gamma_marginal();
/// V = x^2 / 8 + 3/4 log cosh(x - 1), whose curvature lies between 1/4 and 1.
Marginal log_cosh_marginal();

/// Independent copies of a marginal, turned by a fixed rotation so that every coordinate meets every other.
class ProductTarget {
 public:
  ProductTarget(Marginal marginal, Index dimension);

  /// It refers to this target.
  Density model() const;
  Vector draw(Random& random) const;
  /// The largest error, in standard errors, among moments and tail shares of independent `points`.
  double law_z(const std::vector<Vector>& points) const;

 private:
  Marginal marginal_;
  Matrix rotation_;
};

/// The largest asymmetry between `before` and `after`, in standard errors: small if pairs are exchangeable.
double exchange_z(const std::vector<Vector>& before, const std::vector<Vector>& after);

struct Moves {
  std::vector<Vector> before;
  std::vector<Vector> after;
  Counts counts;

  /// The share of chains that ended somewhere else.
  double moved() const;
};

/// Starts `chains` chains at `start`'s draws, under the identity reference, and takes `steps` steps of each.
Moves run_chains(const Model& model, const std::function<Vector(Random&)>& start,
                 const std::function<Task<>(Chain&)>& step, std::size_t chains, int steps);

}  // namespace halfturn::testing
