// The change of variables from a position's first coordinates to the head.
//
// The coefficients are centre + basis * x. With few groups, how well they are known depends on the groups'
// sds, so the first entries of x are multiplied by the Cholesky factor of a covariance that follows those.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "model/multilevel/covariance.hpp"
#include "model/multilevel/warp.hpp"

namespace halfturn::multilevel {

struct HeadMap {
  Numbers centre;
  Matrix basis;   ///< For the first coefficients.
  Numbers units;  ///< For each coordinate after those.
  /// That covariance is diag(steady), plus for each factor `following` times its covariance, all flattened.
  /// A factor's matrix is empty if it does not count.
  Numbers steady;
  std::vector<Matrix> following;
  /// Coordinates that are warped before they are multiplied by their units.
  std::vector<std::pair<Index, Warp>> warps;
};

/// One thread's room for the change and its gradient.
class HeadPass {
 public:
  explicit HeadPass(const HeadMap& map);

  /// Writes all of the head that the basis does not cover. Returns the log of the Jacobian, up to a constant.
  double scale(const double* position, Numbers& head) const;
  /// The same for the rest.
  double forward(const double* position, std::span<Covariance> covariances, Numbers& head);
  /// Carries the gradient in the head, and the Jacobian's, back through forward().
  void backward(const double* position, const Numbers& head_gradient, std::span<Covariance> covariances,
                double* gradient);
  void scale_back(const double* position, const Numbers& head_gradient, double* gradient) const;
  /// The inverse of scale() and forward().
  void invert(const Numbers& head, std::span<Covariance> covariances, double* position);

 private:
  Triangle<double> lower() { return {cells_.data(), reciprocals_.data(), reciprocals_.size()}; }
  void factorize(std::span<Covariance> covariances);

  const HeadMap& map_;
  Numbers cells_;
  std::vector<double> reciprocals_;
  Numbers mixed_;
  Numbers in_cells_;
};

}  // namespace halfturn::multilevel
