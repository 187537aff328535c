// Follows the widest coordinate outwards, by factors of ten.
#include "warmup/improper.hpp"

#include <fmt/format.h>

#include "halfturn/error.hpp"

namespace halfturn {
namespace {

constexpr double infinitely_far = 1e20;
/// Narrower draws are not followed, so that ordinary models never meet a wild point.
constexpr double suspicious_spread = 1e3;

bool stays_level(Evaluator& evaluator, Vector position, Index coordinate, double stride) {
  const auto log_density = [&] {
    double value = 0;
    evaluator.evaluate({.size = 1, .positions = position.span(), .log_densities = {&value, 1}});
    return value;
  };
  const double floor = log_density() - 5;
  while (std::abs(stride) < infinitely_far) {
    stride *= 10;
    position[coordinate] += stride;
    if (!(log_density() > floor)) return false;
  }
  return true;
}

}  // namespace

void refuse_improper(const Ensemble& ensemble, const Chain& chain, const Matrix& positions) {
  Index coordinate = 0;
  if (positions.cwiseAbs().rowwise().maxCoeff().maxCoeff(&coordinate) < infinitely_far) {
    const double spread =
        (positions.rowwise().maxCoeff() - positions.rowwise().minCoeff()).maxCoeff(&coordinate);
    if (spread < suspicious_spread || !ensemble.model().traits().has_value) return;
    const auto is_level = [&](double stride) {
      return stays_level(ensemble.evaluator(chain), positions.rightCols<1>(), coordinate, stride);
    };
    if (!is_level(spread) && !is_level(-spread)) return;
  }
  throw SamplingError(fmt::format(
      "The chains ran off towards infinity in unconstrained coordinate {}, so the posterior may be improper. "
      "Give every parameter a proper prior, and rescale any that is truly larger than 1e20.",
      coordinate + 1));
}

}  // namespace halfturn
