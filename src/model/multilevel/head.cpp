// Applies the head's change of variables, its gradient and its inverse.
#include "model/multilevel/head.hpp"

#include <Eigen/LU>

namespace halfturn::multilevel {

HeadPass::HeadPass(const HeadMap& map)
    : map_(map),
      cells_(map.steady.size() * map.steady.size()),
      reciprocals_(map.steady.size()),
      mixed_(map.basis.rows()),
      in_cells_(cells_.size()) {}

double HeadPass::scale(const double* position, Numbers& head) const {
  const Index count = map_.units.size();
  head.tail(count) = map_.centre.tail(count).array() +
                     map_.units.array() * ConstView(position + mixed_.size(), count).array();
  double log_jacobian = 0;
  for (const auto& [k, warp] : map_.warps) {
    const Warp::Point point = warp(position[k]);
    head[k] = map_.centre[k] + map_.units[k - mixed_.size()] * point.value;
    log_jacobian += std::log(point.slope);
  }
  return log_jacobian;
}

void HeadPass::scale_back(const double* position, const Numbers& head_gradient, double* gradient) const {
  const Index count = map_.units.size();
  View(gradient + mixed_.size(), count) = map_.units.cwiseProduct(head_gradient.tail(count));
  for (const auto& [k, warp] : map_.warps) {
    const Warp::Point point = warp(position[k]);
    gradient[k] = gradient[k] * point.slope + point.bend / point.slope;
  }
}

void HeadPass::factorize(std::span<Covariance> covariances) {
  cells_.setZero();
  for (Index k = 0; k < map_.steady.size(); ++k) lower()(k, k) = map_.steady[k];
  for (std::size_t factor = 0; factor < map_.following.size(); ++factor) {
    const Triangle<double> root = covariances[factor].root();
    for (Index cell = 0; cell < map_.following[factor].cols(); ++cell)
      cells_ += root.times(&root(cell / root.size, 0), cell % root.size) * map_.following[factor].col(cell);
  }
  lower().factorize();
}

double HeadPass::forward(const double* position, std::span<Covariance> covariances, Numbers& head) {
  factorize(covariances);
  mixed_ = ConstView(position, mixed_.size());
  double determinant = 1;
  for (std::size_t k = 0; k < reciprocals_.size(); ++k) {
    mixed_[k] = lower().times(position, k);
    determinant *= lower()(k, k);
  }
  head.head(mixed_.size()) = map_.centre.head(mixed_.size());
  head.head(mixed_.size()).noalias() += map_.basis * mixed_;
  return std::log(determinant);
}

void HeadPass::backward(const double* position, const Numbers& head_gradient,
                        std::span<Covariance> covariances, double* gradient) {
  const std::size_t rank = reciprocals_.size();
  mixed_.noalias() = map_.basis.transpose() * head_gradient.head(mixed_.size());
  View(gradient, mixed_.size()) = mixed_;
  for (std::size_t i = 0; i < rank; ++i) {
    gradient[i] = lower().transposed_times(mixed_.data(), i);
    for (std::size_t j = 0; j <= i; ++j) in_cells_[i * rank + j] = mixed_[i] * position[j];
    in_cells_[i * rank + i] += reciprocals_[i];
  }
  lower().pull_back(in_cells_.data());
  for (std::size_t factor = 0; factor < map_.following.size(); ++factor) {
    const Triangle<double> root = covariances[factor].root();
    // A symmetric gradient B in G G' is 2 B G in G.
    for (Index cell = 0; cell < map_.following[factor].cols(); ++cell) {
      const double twice = 2 * map_.following[factor].col(cell).dot(in_cells_);
      const std::size_t i = cell / root.size;
      for (std::size_t j = 0; j <= i; ++j)
        covariances[factor].gradient()[i * root.size + j] += twice * root(cell % root.size, j);
    }
  }
}

void HeadPass::invert(const Numbers& head, std::span<Covariance> covariances, double* position) {
  const Numbers step = head - map_.centre;
  const Index size = mixed_.size();
  View(position + size, map_.units.size()) = step.tail(map_.units.size()).cwiseQuotient(map_.units);
  for (const auto& [k, warp] : map_.warps) position[k] = warp.invert(position[k]);
  if (size > 0) View(position, size) = map_.basis.partialPivLu().solve(step.head(size));
  factorize(covariances);
  lower().solve(position);
}

}  // namespace halfturn::multilevel
