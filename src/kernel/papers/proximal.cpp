// The fixed-point iteration x <- y - eta grad(x) (smoothed Picard HMC, appendix D.2).
#include "kernel/papers/proximal.hpp"

#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "halfturn/error.hpp"

namespace halfturn {
namespace {

[[noreturn]] void throw_no_contraction() {
  throw BrokenAssumption(
      "A proximal query does not contract: the curvature of minus the log density is far above 'beta' in "
      "places. Give a larger 'beta', or use the default method, which needs no such bound.");
}

/// A point whose iteration goes on.
struct Query {
  Index offset = 0;  ///< Of its point among all.
  double last_move = std::numeric_limits<double>::infinity();
};

}  // namespace

Task<Probe> proximal_points(Chain& chain, const Potential& potential, double eta, double tolerance,
                            const Vector& points) {
  const Index dimension = chain.dimension();
  const double contraction = eta * potential.curvature().beta;
  std::vector<Query> open;
  for (Index offset = 0; offset < points.size(); offset += dimension) open.push_back({offset});
  Probe found{Vector(points.size()), Vector(points.size())};
  // The iterates of the open queries, packed to the front.
  Probe batch{points, Vector(points.size())};
  for (int round = 0; !open.empty(); ++round) {
    if (round > 100 + 100 / (1 - contraction)) throw_no_contraction();
    co_await chain.gradients(std::ssize(open), batch.x.data(), batch.gradient.data());
    Index kept = 0;
    for (Index k = 0; k < std::ssize(open); ++k) {
      const Index offset = open[k].offset;
      const auto x = batch.x.segment(k * dimension, dimension);
      Vector next = batch.gradient.segment(k * dimension, dimension);
      potential.add_tilt(x, next);
      next = points.segment(offset, dimension) - eta * next;
      const double move = (next - x).norm();
      if (!std::isfinite(move)) throw_not_finite();
      if (move <= (1 - contraction) * tolerance) {
        found.x.segment(offset, dimension) = x;
        found.gradient.segment(offset, dimension) = batch.gradient.segment(k * dimension, dimension);
      } else {
        if (move >= open[k].last_move) throw_no_contraction();
        batch.x.segment(kept * dimension, dimension) = next;
        open[kept++] = {offset, move};
      }
    }
    open.resize(kept);
  }
  co_return found;
}

Task<Vector> smoothed_forces(Chain& chain, const Potential& potential, double eta, double tolerance,
                             const Vector& points) {
  const Index dimension = chain.dimension();
  const Probe proximal = co_await proximal_points(chain, potential, eta, tolerance, points);
  Vector shaken = standard_normal(points.size(), chain.random);
  shaken = proximal.x + std::sqrt(eta) * shaken;
  Vector forces(points.size());
  co_await chain.gradients(points.size() / dimension, shaken.data(), forces.data());
  for (Index offset = 0; offset < points.size(); offset += dimension) {
    const auto part = [&](const Vector& all) { return all.segment(offset, dimension); };
    audit(Secant(part(proximal.x), part(proximal.gradient), part(shaken), part(forces)), potential.untilted,
          chain.counts);
    potential.add_tilt(part(shaken), forces.segment(offset, dimension));
  }
  co_return forces;
}

}  // namespace halfturn
