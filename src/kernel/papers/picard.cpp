// Half a friction step, two Picard iterations of Hamilton's equations at the nodes, and half a friction step.
#include "kernel/papers/picard.hpp"

#include <cmath>

#include "kernel/papers/proximal.hpp"

namespace halfturn {
namespace {

void apply_friction(Vector& momentum, double step, Random& random) {
  momentum = std::exp(-step / 2) * momentum +
             std::sqrt(-std::expm1(-step)) * standard_normal(momentum.size(), random);
}

/// target -= scale * sum_j weights[j] * (force j)
template <class Target>
void subtract_forces(Target&& target, double scale, const double* weights, const Vector& forces) {
  const Index dimension = target.size();
  for (Index j = 0; j * dimension < forces.size(); ++j) {
    if (weights[j] != 0) target -= scale * weights[j] * forces.segment(j * dimension, dimension);
  }
}

}  // namespace

Task<> picard_phase(const Quadrature& rule, double beta, const Forces& forces, Vector& x, Vector& momentum,
                    Random& random) {
  const Index dimension = x.size();
  const Index count = std::ssize(rule.nodes);
  // The rule's times are for beta = 1.
  const double unit = 1 / std::sqrt(beta);
  apply_friction(momentum, rule.step, random);
  Vector nodes(count * dimension);
  for (Index i = 0; i < count; ++i)
    nodes.segment(i * dimension, dimension) = x + unit * rule.nodes[i] * momentum;
  const Vector first = co_await forces(nodes);
  for (Index i = 0; i < count; ++i) {
    subtract_forces(nodes.segment(i * dimension, dimension), 1 / beta, &rule.layer_weights[i * count], first);
  }
  const Vector second = co_await forces(nodes);
  x += unit * rule.step * momentum;
  subtract_forces(x, 1 / beta, rule.position_weights.data(), second);
  subtract_forces(momentum, unit, rule.momentum_weights.data(), second);
  apply_friction(momentum, rule.step, random);
}

Task<> run_phases(Chain& chain, const Potential& potential, const PicardSchedule& schedule, Vector& x,
                  Vector& momentum) {
  const double beta = potential.curvature().beta;
  const Forces forces = [&](const Vector& points) {
    return smoothed_forces(chain, potential, schedule.smoothing / beta, schedule.tolerance / std::sqrt(beta),
                           points);
  };
  for (std::size_t phase = 0; phase < schedule.phases; ++phase) {
    co_await picard_phase(schedule.quadrature, beta, forces, x, momentum, chain.random);
  }
}

Task<Vector> smoothed_draw(Chain& chain, const Potential& potential, const PicardSchedule& schedule,
                           Vector start) {
  Vector momentum = standard_normal(start.size(), chain.random);
  co_await run_phases(chain, potential, schedule, start, momentum);
  co_return start;
}

}  // namespace halfturn
