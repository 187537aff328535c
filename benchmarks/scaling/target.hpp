// Skewed and rough product targets, whose laws are known by quadrature.
#pragma once

#include "base/vector.hpp"
#include "halfturn/density.hpp"
#include "halfturn/schedules.hpp"

namespace halfturn::scaling {

/// A law on the line, as masses in the cells of one fine grid.
struct Histogram {
  static constexpr Index cells = 4000;
  static constexpr double width = 0.01;
  static double middle(Index cell) { return (cell - cells / 2.0 + 0.5) * width; }

  void add(std::span<const double> values);
  /// The quantiles at `count` evenly spaced probabilities.
  Vector quantiles(Index count) const;
  /// The law convolved with N(0, variance).
  Histogram smoothed(double variance) const;

  Eigen::VectorXd masses = Eigen::VectorXd::Zero(cells);
};

enum class Shape {
  smooth,  ///< A parabola plus sqrt(1 + (x - 1)^2): skewed, and stiffest away from its mode.
  rough,   ///< The curvature jumps between its bounds with period 8 / d^(1/4), which shrinks like a step.
};

/// Independent coordinates with curvature between 1 / kappa and 1. One shape spans a factor of up to 4, and
/// four scales make up the rest. At kappa = 1 only a Gaussian is possible.
class Target {
 public:
  Target(Shape shape, Index dimension, double kappa);

  double log_density(std::span<const double> x, std::span<double> gradient) const;
  /// It refers to this target.
  Density model() const;
  Curvature curvature() const { return {1 / kappa_, 1}; }
  Index dimension() const { return narrowness_.size(); }
  Vector draw(Random& random) const;
  Vector mode() const;

  /// The law of a coordinate of the narrowest scale, which is every coordinate's up to kappa = 4.
  const Histogram& law() const { return law_; }
  /// The index of the k-th coordinate of the widest scale.
  static Index widest(Index k) { return 4 * k + 3; }
  double widest_deviation() const;

 private:
  /// The sum of the shape's potential over `u`, with its slopes.
  double potential(const Vector& u, View slopes) const;

  Shape shape_;
  double kappa_;
  double least_;  ///< The shape's least curvature.
  double period_;
  Vector narrowness_;
  Histogram law_;
  Vector quantiles_;
};

}  // namespace halfturn::scaling
