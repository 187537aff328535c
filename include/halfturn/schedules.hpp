// The settings of the papers' algorithms, and the calibrated schedules that choose them.
#pragma once

#include <cstddef>
#include <vector>

#include "halfturn/options.hpp"

namespace halfturn {

/// Bounds on the Hessian of V, minus the log density: alpha I <= Hessian <= beta I.
struct Curvature {
  double alpha = 1;
  double beta = 1;
  /// Gradients that contradict a promised bound throw SamplingError; for any other they are counted.
  bool alpha_promised = true;
  bool beta_promised = true;

  double condition() const { return beta / alpha; }
};

/// The rule of one Picard phase, in units of time in which beta is 1. All arrays may be the caller's own.
struct Quadrature {
  double step = 0;                       ///< h, which may be 0.
  std::vector<double> nodes;             ///< t_j, J of them.
  std::vector<double> layer_weights;     ///< omega_ij, row after row: what force j takes from node i.
  std::vector<double> position_weights;  ///< b_j
  std::vector<double> momentum_weights;  ///< omega_j
};

/// Between 2 and 64 Chebyshev-Lobatto nodes on [0, step], exact for forces of degree below `count`.
Quadrature chebyshev_lobatto(std::size_t count, double step);

/// Smoothed Picard HMC, in units in which beta is 1.
struct PicardSchedule {
  Quadrature quadrature;
  double smoothing = 0;  ///< eta, in [0, 1): the phases aim at the target convolved with N(0, eta I).
  double tolerance = 0;  ///< Of each proximal query.
  std::size_t phases = 1;
};

/// Aims at a Wasserstein-2 error of epsilon / sqrt(alpha), from a start near the mode.
PicardSchedule picard_schedule(const Curvature& curvature, std::size_t dimension, double epsilon);

/// The proximal bouncy particle sampler as published.
struct ChainSchedule {
  double eta = 0;                  ///< The variance of y about x.
  double resampling = 0.5;         ///< The chance that a step takes its reference point as the new x.
  Events events = Events::capped;  ///< Or Events::bound.
  double cap = 0;                  ///< The rate of the clock that capped events thin.
  std::size_t relaxation = 1;      ///< About how many steps make one independent draw.
  std::size_t burn_in = 1;         ///< The steps from a warm start to an error of epsilon.
};

ChainSchedule chain_schedule(const Curvature& curvature, std::size_t dimension, double epsilon);

/// The least precision of a tilt that FORS is trusted with.
double fors_precision(const Curvature& curvature, std::size_t dimension, double epsilon);

/// The iterations of the outer proximal sampler.
std::size_t outer_iterations(const Curvature& curvature, std::size_t dimension);

}  // namespace halfturn
