// Tunes a Hamiltonian kernel's step size and trajectory length while it runs.
#pragma once

#include <numbers>

#include "kernel/hmc.hpp"
#include "kernel/nuts.hpp"
#include "warmup/pilot.hpp"

namespace halfturn {

struct Tuning {
  Method method = Method::hmc;  ///< hmc, mala or nuts.
  Dynamics dynamics;
  /// The length of an HMC trajectory. A quarter turn makes draws of the reference independent.
  double angle = std::numbers::pi / 2;
  double target_accept = 0.8;
  int max_depth = 10;

  /// Whole steps that cover the angle, none much longer than the tuned step.
  HmcSettings hmc() const;
  NutsSettings nuts() const { return {dynamics, max_depth}; }
};

/// A tuning for `method` that starts from `step_size`.
Tuning start_tuning(Method method, const Pilots& pilots, double step_size);

/// Runs a pilot in which each chain adapts its own step size, then pools the steps and revises the angle.
Pilot tune(Pilots& pilots, Tuning& tuning, std::size_t length);

}  // namespace halfturn
