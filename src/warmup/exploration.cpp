// Starts opposite the best mode, far from the centre, and where the posterior narrows.
#include "warmup/exploration.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "model/solvers.hpp"

namespace halfturn {
namespace {

/// Each coordinate of a remote start lies between half of this distance from the centre and all of it.
constexpr std::array remote_radii{6.0, 60.0};
/// Doubling the distance multiplies a quartic by 16. A density that falls faster has a log scale among its
/// coordinates, so a larger radius would only overflow.
constexpr double max_polynomial_growth = 20;
/// In few dimensions descents are cheap, and a few more cover a real part of the space near the centre.
constexpr Index max_covered_dimension = 12;
constexpr int nearby_pair_count = 3;
constexpr double nearby_radius = 4;
constexpr Index skewness_probe_count = 8;
constexpr Index held_coordinate_count = 2;
/// In a log scale, this multiplies the data's precision by about 20,000.
constexpr double held_distance = 5;

struct ExploratoryStart {
  Vector position;
  std::optional<Index> held_coordinate;  ///< Fixed during a first descent.
};

/// The gradient of the log determinant of the Hessian, in units of `scales`. It is large in a coordinate that
/// sets the precision of others, as a residual sd does.
Task<Vector> estimate_skewness(Chain& chain, const Descent& mode, const Vector& scales) {
  constexpr double step = 0.3;
  Matrix offsets(chain.dimension(), 2 * skewness_probe_count);
  for (double& offset : span_of(offsets)) offset = chain.random.uniform() < 0.5 ? -step : step;
  offsets.rightCols(skewness_probe_count) = -offsets.leftCols(skewness_probe_count);
  const Matrix points = (scales.asDiagonal() * offsets).colwise() + mode.x;
  Matrix gradients(points.rows(), points.cols());
  co_await chain.gradients(points.cols(), points.data(), gradients.data());
  const Vector skewness =
      2 / (step * step) * (gradients.rowwise().mean() - mode.gradient).cwiseProduct(scales);
  co_return skewness.array().isFinite().select(skewness, 0);
}

/// Where a prior conflicts with the data, one mode has an inflated residual scale and another fits the data.
/// Holding that scale small leads to the second, however far away it is.
Task<> add_narrow_starts(Chain& chain, const Descent& best, const Vector& scales,
                         std::vector<ExploratoryStart>& starts) {
  Vector skewness = co_await estimate_skewness(chain, best, scales);
  for (Index count = 0; count < std::min(held_coordinate_count, chain.dimension() - 1); ++count) {
    Index coordinate = 0;
    if (!(skewness.cwiseAbs().maxCoeff(&coordinate) > 1e-6)) break;
    starts.push_back({best.x, coordinate});
    starts.back().position[coordinate] += std::copysign(held_distance, skewness[coordinate]);
    skewness[coordinate] = 0;
  }
}

/// In opposite pairs, so that each coordinate is tried on both sides.
Task<> add_remote_starts(Chain& chain, const Descent& best, const Vector& middle,
                         std::vector<ExploratoryStart>& starts) {
  for (const double radius : remote_radii) {
    Vector offset(chain.dimension());
    for (double& each : offset)
      each = std::copysign(chain.random.uniform(radius / 2, radius), chain.random.normal());
    bool is_polynomial = true;
    for (const double sign : {1, -1}) {
      const Vector start = middle + sign * offset;
      const Vector halfway = (start + best.x) / 2;
      const double at_start = co_await chain.value(start);
      const double at_halfway = co_await chain.value(halfway);
      if (std::isfinite(at_start)) starts.push_back({start});
      is_polynomial = is_polynomial && std::isfinite(at_start) &&
                      at_start - best.potential < max_polynomial_growth * (at_halfway - best.potential);
    }
    if (!is_polynomial) break;
  }
}

/// The first pair lies on the diagonal, as the modes of exchangeable parameters do.
void add_nearby_starts(Random& random, const Vector& middle, std::vector<ExploratoryStart>& starts) {
  for (int pair = 0; pair < nearby_pair_count && middle.size() <= max_covered_dimension; ++pair) {
    Vector offset(middle.size());
    for (double& each : offset)
      each = pair == 0 ? nearby_radius : random.uniform(-nearby_radius, nearby_radius);
    starts.push_back({middle + offset});
    starts.push_back({middle - offset});
  }
}

Task<Descent> descend_from(Chain& chain, ExploratoryStart start, const Vector& scales) {
  // Only the ratios of the scales carry over to a distant start.
  Vector relative = scales / scales.maxCoeff();
  if (start.held_coordinate) {
    Vector masked = relative;
    masked[*start.held_coordinate] = 0;
    Path held = co_await descend_lbfgs(chain, start.position, masked);
    start.position = std::move(held.back().x);
    relative = co_await equilibrate(chain, start.position);
  }
  Path path = co_await descend_lbfgs(chain, start.position, relative);
  co_return std::move(path.back());
}

}  // namespace

std::vector<Descent> explore_modes(Ensemble& ensemble, const Descent& best, const Vector& scales,
                                   const Vector& middle) {
  // Four random starts all fall on one side of a ridge through the centre one time in eight.
  std::vector<ExploratoryStart> starts{{middle - (best.x - middle).cwiseMin(2).cwiseMax(-2)}};
  const auto* solvers = ensemble.model().ability<HasSolvers>();
  ensemble.run_rejecting_errors([&](Chain& chain) -> Task<> {
    if (chain.index > 0 || (solvers != nullptr && solvers->calls_solver())) co_return;
    co_await add_narrow_starts(chain, best, scales, starts);
    co_await add_remote_starts(chain, best, middle, starts);
    add_nearby_starts(chain.random, middle, starts);
  });
  std::vector<Descent> ends(starts.size());
  ensemble.run_rejecting_errors([&](Chain& chain) -> Task<> {
    for (std::size_t k = chain.index; k < starts.size(); k += ensemble.chains().size())
      ends[k] = co_await descend_from(chain, starts[k], scales);
  });
  return ends;
}

}  // namespace halfturn
