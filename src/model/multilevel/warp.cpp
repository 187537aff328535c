// Finds a law's quantiles, and draws a spline along them.
#include "model/multilevel/warp.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace halfturn::multilevel {
namespace {

constexpr double lowest_score = -4;
constexpr double spacing = 0.5;

}  // namespace

Warp::Warp(std::span<const double> points, std::span<const double> log_densities) {
  const double top = std::ranges::max(log_densities);
  std::vector<double> rises;
  std::vector<double> below{0};
  for (std::size_t i = 0; i + 1 < points.size(); ++i) {
    const double difference = std::clamp(log_densities[i + 1] - log_densities[i], -50.0, 50.0);
    const double rise = rises.emplace_back(std::abs(difference) < 1e-9 ? 1e-9 : difference);
    const double highest = std::exp(std::max(log_densities[i], log_densities[i + 1]) - top);
    below.push_back(below.back() -
                    (points[i + 1] - points[i]) * highest * std::expm1(-std::abs(rise)) / std::abs(rise));
  }
  for (std::size_t k = 0; k < quantiles_.size(); ++k) {
    const double mass = below.back() * std::erfc(-(lowest_score + spacing * k) / std::numbers::sqrt2) / 2;
    const std::size_t i = std::ranges::upper_bound(below, mass) - below.begin() - 1;
    const double share = (mass - below[i]) / (below[i + 1] - below[i]);
    quantiles_[k] = std::lerp(points[i], points[i + 1], std::log1p(share * std::expm1(rises[i])) / rises[i]);
  }
}

Warp::Point Warp::operator()(double x) const {
  const double last = quantiles_.size() - 1.0;
  const double place = (x - lowest_score) / spacing;
  if (!(place > 0 && place < last)) {
    const double step = place > 0 ? quantiles_.back() - quantiles_.end()[-2] : quantiles_[1] - quantiles_[0];
    return {place > 0 ? quantiles_.back() + (place - last) * step : quantiles_[0] + place * step,
            step / spacing};
  }
  const auto k = static_cast<std::size_t>(place);
  const double t = place - k;
  const double step = quantiles_[k + 1] - quantiles_[k];
  // The second differences at the two ends of this piece.
  const double left = k > 0 ? step - (quantiles_[k] - quantiles_[k - 1]) : 0;
  const double right = k + 1 < last ? quantiles_[k + 2] - quantiles_[k + 1] - step : 0;
  const double s = 1 - t;
  return {quantiles_[k] + t * step + (s * s * s * left + t * t * t * right) / 6,
          (step + (t * t * right - s * s * left) / 2) / spacing,
          (s * left + t * right) / (spacing * spacing)};
}

double Warp::invert(double value) const {
  double low = -1e6;
  double high = 1e6;
  for (int halving = 0; halving < 80; ++halving) {
    const double middle = std::midpoint(low, high);
    ((*this)(middle).value < value ? low : high) = middle;
  }
  return low;
}

}  // namespace halfturn::multilevel
