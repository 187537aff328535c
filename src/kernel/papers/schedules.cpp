// The papers' scalings, with constants calibrated by experiment (docs/algorithms.md).
#include "kernel/papers/schedules.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "halfturn/error.hpp"
#include "kernel/papers/potential.hpp"

namespace halfturn {
namespace {

/// sqrt(d L) + L: how far a quadratic form in d normals strays from its mean, but for a chance of exp(-L).
double deviation(std::size_t dimension, double logarithm) {
  return std::sqrt(static_cast<double>(dimension) * logarithm) + logarithm;
}

std::size_t round_up(double count) { return static_cast<std::size_t>(std::ceil(std::min(count, 1e18))); }

void validate(const Curvature& curvature, std::size_t dimension, double epsilon) {
  validate(curvature);
  if (dimension == 0 || !(epsilon > 0 && epsilon < 1)) {
    throw InputError("A schedule needs a dimension of at least 1 and an epsilon strictly between 0 and 1.");
  }
}

}  // namespace

PicardSchedule picard_schedule_for_step(double step, std::size_t dimension, double time) {
  return {.quadrature = chebyshev_lobatto(3, step),
          .smoothing = step * step,
          .tolerance = std::sqrt(static_cast<double>(dimension)) * step * step * step / 2,
          .phases = round_up(time / step)};
}

PicardSchedule picard_schedule(const Curvature& curvature, std::size_t dimension, double epsilon) {
  validate(curvature, dimension, epsilon);
  const double kappa = curvature.condition();
  const double root = std::sqrt(static_cast<double>(dimension));
  const double step =
      std::min({largest_picard_step, 4 / kappa, 2.4 * std::cbrt(epsilon / (std::sqrt(kappa) * root))});
  // At unit friction the slowest direction relaxes in a time of about kappa, and none in less than 2.
  const double time = (kappa + 2) * std::max(1.0, std::log(root / epsilon) / 2);
  return picard_schedule_for_step(step, dimension, time);
}

ChainSchedule chain_schedule(const Curvature& curvature, std::size_t dimension, double epsilon) {
  validate(curvature, dimension, epsilon);
  // The 1 stands for the Renyi divergence of a warm start.
  const double logarithm = 1 + std::log(static_cast<double>(dimension) * curvature.condition() / epsilon);
  const double reach = curvature.beta * deviation(dimension, logarithm);
  const double eta = 0.75 / reach;
  const double gap = curvature.alpha * eta;
  return {.eta = eta,
          .resampling = std::min(0.5, 0.8 * std::sqrt(gap * std::log(std::numbers::e / gap))),
          .cap = 1.25 * eta * reach,
          .relaxation = round_up(1 / std::sqrt(gap)),
          .burn_in = round_up(logarithm / std::sqrt(gap))};
}

double fors_precision(const Curvature& curvature, std::size_t dimension, double epsilon) {
  validate(curvature, dimension, epsilon);
  return 2.5 * curvature.beta * deviation(dimension, 2 + std::log(1 / epsilon));
}

std::size_t outer_iterations(const Curvature& curvature, std::size_t dimension) {
  validate(curvature, dimension, 0.5);
  const double kappa = curvature.condition();
  return round_up(kappa * (1 + std::log(static_cast<double>(dimension) * kappa)));
}

}  // namespace halfturn
