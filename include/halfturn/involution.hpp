// Involutive Metropolis with the caller's own energy, map and momentum law.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "halfturn/random.hpp"

namespace halfturn {

struct Involution {
  std::size_t momentum_dimension = 0;
  /// Draws p from its law given x.
  std::function<void(std::span<const double> x, std::span<double> p, Random& random)> draw_momentum;
  /// H(x, p): minus the log of the joint density, with the normaliser of p's law if that depends on x.
  std::function<double(std::span<const double> x, std::span<const double> p)> energy;
  /// Maps (x, p) in place. It must preserve volume, and be its own inverse.
  std::function<void(std::span<double> x, std::span<double> p)> map;
};

struct InvolutiveStep {
  bool accepted = false;
  double probability = 0;
};

/// One transition of `x`, which keeps the x-marginal of exp(-H). A proposal whose energy is not finite is
/// rejected.
InvolutiveStep involutive_step(const Involution& involution, std::span<double> x, Random& random);

/// How far two applications of the map leave (x, p) from where it was, for one drawn p: the largest error in
/// any coordinate. Anything above rounding means that the map is no involution.
double involution_error(const Involution& involution, std::span<const double> x, Random& random);

}  // namespace halfturn
