// Newton's method with a backtracking line search, started on a subsample if the table is tall.
#include "model/regression/newton.hpp"

#include <algorithm>
#include <cmath>

#include "base/linear_algebra.hpp"
#include "halfturn/abilities.hpp"
#include "model/regression/partial.hpp"

namespace halfturn::regression {
namespace {

constexpr int max_iterations = 150;
constexpr int max_backtracks = 40;
/// The squared distance to the mode, in posterior sds, at which a run has converged.
constexpr double tolerance = 0.02;
constexpr double max_log_scale_step = 2;

struct Iterate {
  Vector position;
  Vector gradient;
  double log_density = 0;

  Iterate(Vector point, Evaluator& evaluator) : position(std::move(point)), gradient(position.size()) {
    evaluator.evaluate({1, position.span(), {&log_density, 1}, gradient.span()});
  }
  bool is_finite() const { return std::isfinite(log_density) && gradient.allFinite(); }
};

/// Returns false if no fraction of `step` raises the density.
bool search_line(Iterate& iterate, Vector step, Evaluator& evaluator) {
  for (int backtrack = 0; backtrack < max_backtracks; ++backtrack, step *= 0.4) {
    Iterate next(iterate.position + step, evaluator);
    if (!next.is_finite() || next.log_density <= iterate.log_density + 1e-4 * step.dot(iterate.gradient))
      continue;
    iterate = std::move(next);
    return true;
  }
  return false;
}

std::optional<LocalMode> maximize(const SearchProblem& problem, const Model& model, const Vector& start,
                                  Executor& executor) {
  const auto evaluator = model.make_evaluator(executor);
  const auto scale_count = static_cast<Index>(problem.family.scale_names().size());
  const bool is_log_concave = problem.is_log_concave();
  Iterate iterate(start, *evaluator);
  if (!iterate.is_finite()) return std::nullopt;
  Matrix hessian(start.size(), start.size());
  LocalMode mode;
  for (int iteration = 0; iteration < max_iterations && !mode.converged; ++iteration) {
    executor.check_interrupt();
    model.ability<HasHessian>()->hessian(iterate.position.span(), span_of(hessian), executor);
    const std::optional<InverseFactor> inverse = invert_hessian(hessian);
    if (!inverse) return std::nullopt;
    const Vector whitened = inverse->factor.transpose() * iterate.gradient;
    Vector step = inverse->factor * whitened;
    if (scale_count > 0)
      step /= std::max(1.0, step.tail(scale_count).cwiseAbs().maxCoeff() / max_log_scale_step);
    const bool moved = whitened.squaredNorm() > 1e-8 && search_line(iterate, step, *evaluator);
    // Without a second mode the mass is not needed, so the last Hessian can judge the new point.
    const double distance = is_log_concave ? (inverse->factor.transpose() * iterate.gradient).squaredNorm()
                                           : whitened.squaredNorm();
    mode = {{iterate.position, inverse->factor.rowwise().norm()},
            iterate.log_density + inverse->factor.diagonal().array().log().sum(),
            !inverse->was_repaired && distance < (moved ? tolerance : 1)};
    if (!moved || problem.has_collapsed(iterate.position)) break;
  }
  return mode;
}

/// A Newton step from the mode of m rows lands within an sd of the mode of about (m / d)^2 / d rows.
std::size_t choose_stride(const Likelihood& likelihood) {
  if (likelihood.family().traits().scales > 0) return 1;
  const double rows = likelihood.load().rows;
  const auto size = static_cast<double>(likelihood.dimension());
  return static_cast<std::size_t>(rows / std::max(1e4, 0.7 * size * std::sqrt(rows * size)));
}

}  // namespace

Optimizer make_newton_optimizer(const SearchProblem& problem, const Likelihood& likelihood,
                                Executor& executor) {
  return [&](const Vector& start, const JointPrior& prior) {
    const auto maximize_from = [&](const Vector& point, std::size_t stride) {
      return maximize(problem, *make_thinned(likelihood, prior, stride), point, executor);
    };
    const std::size_t stride = choose_stride(likelihood);
    const bool is_guess = start == problem.starts.front();
    const std::optional<LocalMode> near =
        stride >= 4 && is_guess ? maximize_from(start, stride) : std::nullopt;
    return maximize_from(near ? near->means : start, 1);
  };
}

}  // namespace halfturn::regression
