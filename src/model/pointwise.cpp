// Runs a batch through a function of one point.
#include "model/pointwise.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

namespace halfturn {

void PointwiseEvaluator::evaluate(const Batch& batch) {
  const std::size_t dimension = spare_.size();
  for (std::size_t point = 0; point < batch.size; ++point) {
    if (point > 0) executor_.check_interrupt();
    const auto gradient =
        batch.gradients.empty() ? std::span(spare_) : batch.gradients.subspan(point * dimension, dimension);
    std::ranges::fill(gradient, 0.0);
    double log_density = 0;
    try {
      log_density = evaluate_point(batch.positions.subspan(point * dimension, dimension), gradient);
    } catch (const std::domain_error& error) {
      log_density = reject(error.what());
    }
    if (!std::isfinite(log_density)) std::ranges::fill(gradient, NAN);
    if (!batch.log_densities.empty()) batch.log_densities[point] = log_density;
  }
}

double PointwiseEvaluator::reject(std::string reason) {
  rejection_ = std::move(reason);
  return -std::numeric_limits<double>::infinity();
}

}  // namespace halfturn
