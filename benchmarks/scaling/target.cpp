// The targets' potentials, and their laws on a grid.
#include "target.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace halfturn::scaling {

void Histogram::add(std::span<const double> values) {
  for (const double value : values) {
    masses[static_cast<Index>(std::clamp(value / width + cells / 2.0, 0.0, cells - 1.0))] += 1;
  }
}

Vector Histogram::quantiles(Index count) const {
  const double share = masses.sum() / count;
  Vector found(count);
  Index cell = 0;
  double below = 0;
  for (Index k = 0; k < count; ++k) {
    const double wanted = (k + 0.5) * share;
    while (below + masses[cell] < wanted) below += masses[cell++];
    found[k] = middle(cell) + ((wanted - below) / masses[cell] - 0.5) * width;
  }
  return found;
}

Histogram Histogram::smoothed(double variance) const {
  Histogram wider;
  for (Index shift = 0; shift * width < 7 * std::sqrt(variance); ++shift) {
    const double weight = std::exp(-std::pow(shift * width, 2) / (2 * variance));
    wider.masses.tail(cells - shift) += weight * masses.head(cells - shift);
    if (shift > 0) wider.masses.head(cells - shift) += weight * masses.tail(cells - shift);
  }
  return wider;
}

Target::Target(Shape shape, Index dimension, double kappa)
    : shape_(shape),
      kappa_(kappa),
      least_(1 / std::min(kappa, 4.0)),
      period_(8 / std::pow(dimension, 0.25)),
      narrowness_(dimension) {
  for (Index k = 0; k < dimension; ++k) narrowness_[k] = std::pow(kappa * least_, -(k % 4) / 6.0);
  Vector point(1);
  Vector slope(1);
  for (Index cell = 0; cell < Histogram::cells; ++cell) {
    point[0] = Histogram::middle(cell);
    law_.masses[cell] = std::exp(-potential(point, view(slope.span())));
  }
  quantiles_ = law_.quantiles(100000);
}

double Target::potential(const Vector& u, View slopes) const {
  if (shape_ == Shape::smooth) {
    const Vector roots = ((u.array() - 1).square() + 1).sqrt();
    slopes = least_ * u.array() + (1 - least_) * (u.array() - 1) / roots.array();
    return least_ * u.squaredNorm() / 2 + (1 - least_) * roots.sum();
  }
  const double mean = (1 + least_) / 2;
  const double swing = (1 - least_) / 2;
  const Vector turns = u * (1 / period_);
  const Vector phases = turns.array() - turns.array().rint();
  slopes = mean * u.array() + swing * period_ * (phases.array().abs() - 0.25);
  return mean * u.squaredNorm() / 2 +
         swing * period_ * period_ * (phases.array() * (0.5 * phases.array().abs() - 0.25)).sum();
}

double Target::log_density(std::span<const double> x, std::span<double> gradient) const {
  const double value = potential(narrowness_.cwiseProduct(view(x)), view(gradient));
  view(gradient).array() *= -narrowness_.array();
  return -value;
}

Density Target::model() const {
  return {narrowness_.span().size(), std::bind_front(&Target::log_density, this)};
}

Vector Target::draw(Random& random) const {
  Vector point(dimension());
  for (double& value : point) value = quantiles_[static_cast<Index>(random.uniform() * quantiles_.size())];
  return point.cwiseQuotient(narrowness_);
}

Vector Target::mode() const {
  Index cell = 0;
  law_.masses.maxCoeff(&cell);
  return Histogram::middle(cell) * narrowness_.cwiseInverse();
}

double Target::widest_deviation() const {
  return std::sqrt((quantiles_.array() - quantiles_.mean()).square().mean()) / narrowness_.minCoeff();
}

}  // namespace halfturn::scaling
