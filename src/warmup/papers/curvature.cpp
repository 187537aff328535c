// Extreme eigenvalues of the Hessian over the bulk of the posterior.
#include "warmup/papers/curvature.hpp"

#include <algorithm>
#include <vector>

#include "base/linear_algebra.hpp"
#include "halfturn/abilities.hpp"
#include "kernel/papers/potential.hpp"

namespace halfturn {
namespace {

constexpr Index surveyed_points = 31;
constexpr Index averaged_points = 12;
/// The model's bounds are two dense matrices.
constexpr Index matrix_bounds_limit = 4000;

/// Evenly spaced columns. Pilots interleave their chains, and an uneven stride meets them all.
Matrix some_columns(const Matrix& all, Index most) {
  Matrix some(all.rows(), std::min(most, all.cols()));
  for (Index k = 0; k < some.cols(); ++k) some.col(k) = all.col(k * all.cols() / some.cols());
  return some;
}

/// Gives the reference one scale in all directions, and returns its square.
double make_isotropic(Ensemble& ensemble) {
  const Reference& fitted = ensemble.reference();
  Matrix probes(ensemble.dimension(), 16);
  Random(1).fill_normal(span_of(probes));
  const double variance =
      probes.squaredNorm() / fitted.map_columns(&Reference::apply_inverse, probes).squaredNorm();
  ensemble.set_reference(
      low_rank_reference(fitted.center(), Eigen::VectorXd::Constant(probes.rows(), std::sqrt(variance))));
  return variance;
}

struct Measured {
  Extremes pointwise;
  double least_on_average = NAN;
};

Measured measure(Ensemble& ensemble, const Matrix& bulk, bool with_average) {
  const Reference& reference = ensemble.reference();
  const Matrix points = reference.map_columns(
      &Reference::apply_inverse, some_columns(bulk, surveyed_points).colwise() - reference.center());
  std::vector<Extremes> each(points.cols());
  Extremes average;
  ensemble.run([&](Chain& chain) -> Task<> {
    chain.next_iteration();
    for (std::size_t k = chain.index; k < each.size(); k += ensemble.chains().size()) {
      each[k] = co_await extreme_curvatures(chain, points.col(k), 16);
    }
    if (with_average && chain.index == 0) {
      average = co_await extreme_curvatures(chain, some_columns(points, averaged_points), 64);
    }
  });
  Measured measured{.least_on_average = average.least};
  for (const Extremes& extremes : each) {
    measured.pointwise = {std::fmin(measured.pointwise.least, extremes.least),
                          std::fmax(measured.pointwise.most, extremes.most)};
  }
  if (std::isnan(measured.pointwise.most)) throw_not_finite();
  return measured;
}

/// Differences of gradients are trusted to about this share of the largest curvature.
constexpr double difference_error = 2e-3;

void check_promises(const Extremes& seen, const Curvature& bounds) {
  const double slack = difference_error * std::abs(seen.most);
  Counts ignored;
  audit(seen.least + slack, seen.most - slack, bounds, ignored);
}

double estimate_alpha(const Measured& measured, bool concave) {
  // Mixing follows the average curvature, not its rare dips: those are counted as violations instead.
  const double alpha = std::fmax(0.9 * measured.pointwise.least, measured.least_on_average / 3);
  // Without convexity curvature says little, but the reference has given the posterior about unit scale.
  return concave || !(alpha > 0) ? std::fmax(alpha, 0.1) : alpha;
}

}  // namespace

Task<Extremes> extreme_curvatures(Chain& chain, const Matrix& points, Index most_iterations) {
  constexpr double step = 0.01;
  const Index size = points.rows();
  Matrix here(size, points.cols());
  Matrix there(size, points.cols());
  co_await chain.gradients(points.cols(), points.data(), here.data());
  Matrix basis(size, std::min(size, most_iterations));
  Matrix projected = Matrix::Zero(basis.cols(), basis.cols());
  Vector next = standard_normal(size, chain.random);
  Extremes found;
  for (Index k = 0; k < basis.cols(); ++k) {
    basis.col(k) = next.normalized();
    const Matrix moved = points.colwise() + step * basis.col(k);
    co_await chain.gradients(points.cols(), moved.data(), there.data());
    next = (there - here).rowwise().mean() / step;
    if (!next.allFinite()) co_return Extremes{};
    const double length = next.norm();
    for (Index j = k; j >= 0; --j) {
      projected(j, k) = projected(k, j) = basis.col(j).dot(next);
      next -= projected(j, k) * basis.col(j);
    }
    const bool exhausted = next.norm() <= 1e-4 * length;
    if (!exhausted && k % 8 != 7 && k + 1 < basis.cols()) continue;
    const Eigen::VectorXd values = decompose_symmetric(projected.topLeftCorner(k + 1, k + 1)).values;
    const bool settled =
        found.least - values[0] < 0.02 * std::abs(values[0]) && values[k] < 1.02 * found.most;
    found = {values[0], values[k]};
    if (exhausted || settled) break;
  }
  co_return found;
}

Survey survey_curvature(Pilots& pilots, const Matrix& bulk) {
  const Options& options = pilots.options;
  const double variance = options.alpha || options.beta ? make_isotropic(pilots.ensemble) : 1;
  const Measured measured = measure(pilots.ensemble, bulk, !options.alpha);
  const Extremes& seen = measured.pointwise;
  const bool concave = seen.least < -difference_error * std::abs(seen.most);
  Curvature bounds{options.alpha ? *options.alpha * variance : estimate_alpha(measured, concave),
                   options.beta ? *options.beta * variance : 1.1 * std::max(seen.most, -seen.least),
                   options.alpha.has_value(), options.beta.has_value()};
  check_promises(seen, bounds);
  if (!options.beta) bounds.beta = std::max(bounds.beta, bounds.alpha);
  bounds.alpha = std::min(bounds.alpha, bounds.beta);
  return {bounds, concave};
}

Curvature true_curvature(Pilots& pilots, const Matrix& bulk) {
  Ensemble& ensemble = pilots.ensemble;
  const Options& options = pilots.options;
  if (options.beta) {
    const double variance = make_isotropic(ensemble);
    const Curvature bounds{options.alpha.value_or(-*options.beta) * variance, *options.beta * variance};
    check_promises(measure(ensemble, bulk, false).pointwise, bounds);
    return bounds;
  }
  const auto* model = ensemble.model().ability<HasCurvatureBounds>();
  if (const Index size = ensemble.dimension(); model != nullptr && size <= matrix_bounds_limit) {
    Matrix lower(size, size);
    Matrix upper(size, size);
    if (model->curvature_bounds(span_of(lower), span_of(upper), ensemble.executor())) {
      const Reference& reference = ensemble.reference();
      return {decompose_symmetric(reference.whiten_hessian(lower)).values.minCoeff(),
              decompose_symmetric(reference.whiten_hessian(upper)).values.maxCoeff()};
    }
  }
  throw InputError(
      "'bound' events need a bound on the curvature that holds everywhere, and none is known for this model "
      "(a Poisson likelihood has none). Give one as 'beta', or use 'adjusted' events, which are exact "
      "without.");
}

Matrix chain_positions(Ensemble& ensemble) {
  Matrix positions(ensemble.dimension(), std::min<Index>(std::ssize(ensemble.chains()), surveyed_points));
  for (Index k = 0; k < positions.cols(); ++k) {
    positions.col(k) = ensemble.reference().to_model(ensemble.chains()[k].state.x);
  }
  return positions;
}

}  // namespace halfturn
