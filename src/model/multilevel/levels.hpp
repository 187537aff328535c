// The change of variables from coordinates z to one factor's levels u.
//
// Given the terms x before it, a level's log-likelihood is taken to be t (h'u - u'W u / 2), with h = b - K C
// x and the family's precision t. With the covariance G G' and L L' = I + t G'W G,
//
//     u = G v,    v = L^-T (L^-1 t G'h + z),
//
// and z has the log density  log-likelihood(u) - |v|^2 / 2 - log det L.  That holds whatever W, b and K C
// are. The better they are, the nearer z is to standard normal, at any scale and with any amount of data;
// where they are exact, the density at z = 0 is that of the other parameters with u integrated out.
#pragma once

#include <memory>
#include <vector>

#include "model/multilevel/information.hpp"

namespace halfturn::multilevel {

/// The wider a larger factor's levels vary, the less the rows tell of this one's. So in place of the family's
/// precision t, the change uses t / (steady + the sum of weight * t * sd^2) over some of their sds.
struct Dilution {
  struct Cause {
    std::size_t sd = 0;  ///< In the head.
    double weight = 0;

    double variance(const Numbers& head) const { return weight * std::exp(2 * head[sd]); }
  };
  double steady = 1;
  std::vector<Cause> causes;

  double apply(double precision, const Numbers& head) const {
    double variance = steady / precision;
    for (const Cause& cause : causes) variance += cause.variance(head);
    return 1 / variance;
  }
};

/// What is frozen of the change. Matrices have a row for each level, as in Information.
struct LevelMap {
  std::shared_ptr<const Information> information;  ///< Has C.
  Matrix own;                                      ///< W
  Matrix share;                                    ///< K; empty for the identity.
  Numbers pull;                                    ///< b
  Dilution dilution;

  /// With z = 0 at `terms`, under the covariance and the precision. `remaining` is W, or empty if that is
  /// Information::own.
  LevelMap(const Factor& factor, std::shared_ptr<const Information> measured, Matrix remaining,
           const Numbers& terms, Covariance& covariance, double precision);
  /// Exact for a gaussian likelihood, whose gradient at `terms` and unit precision is `gradient`.
  LevelMap(const Factor& factor, std::shared_ptr<const Information> measured, const Numbers& terms,
           const Numbers& gradient);

 private:
  void add_pull_of_terms(const Factor& factor, const Numbers& terms);
};

/// One thread's room for the change and its gradient.
class LevelPass {
 public:
  LevelPass(const Factor& factor, const LevelMap& map);

  /// Writes the levels among the terms. `coordinates` may be null for zeros.
  void forward(const double* coordinates, Covariance& covariance, double precision, Numbers& terms);
  /// -|v|^2 / 2 - log det L
  double log_density() const;
  /// Carries the gradient in the levels, and that of log_density(), to the coordinates, the covariance and
  /// the earlier terms. Returns the derivative in the log of the precision.
  double backward(Numbers& term_gradient, Covariance& covariance, double* coordinate_gradient);

 private:
  template <class Size>
  struct Tape;
  template <class Size>
  void run_forward(Size size, double* levels);
  template <class Size>
  void run_backward(Size size, const double* level_gradient);

  const Factor& factor_;
  const LevelMap& map_;
  double precision_ = 1;
  Lanes squares_{};
  Numbers coordinates_;  ///< z, and then its gradient.
  Numbers coupled_;      ///< C x, and then its gradient.
  AlignedVector<double> reciprocals_;
  std::vector<Lanes> root_;
  std::vector<Lanes> tape_;
  std::vector<Lanes> scratch_;
  std::vector<Lanes> totals_;
};

}  // namespace halfturn::multilevel
