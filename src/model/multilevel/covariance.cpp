// Builds a covariance's root, and carries gradients back through it.
#include "model/multilevel/covariance.hpp"

#include <algorithm>
#include <cmath>

namespace halfturn::multilevel {
namespace {

/// The LKJ density of a Cholesky factor is the product of its diagonal entries to these powers.
double lkj_power(const Correlated& block, std::size_t row, double concentration) {
  return static_cast<double>(block.size - row) - 3 + 2 * concentration;
}

template <class Number>
std::span<Number> coordinates_of(const Correlated& block, std::span<Number> head) {
  return head.subspan(block.first_cor, block.transform->dimension());
}

}  // namespace

Covariance::Covariance(const Factor& factor)
    : factor_(&factor),
      sds_(factor.effects),
      root_(factor.effects * factor.effects),
      reciprocals_(factor.effects),
      gradient_(root_.size()),
      scratch_(root_.size()) {
  for (const Correlated& block : factor.blocks) correlations_.emplace_back(block.size * block.size);
}

double Covariance::set(std::span<const double> head, double concentration) {
  const Triangle<double> g = root();
  for (std::size_t k = 0; k < sds_.size(); ++k) g(k, k) = sds_[k] = std::exp(head[factor_->first_sd + k]);
  double log_density = 0;
  for (std::size_t index = 0; index < correlations_.size(); ++index) {
    const Correlated& block = factor_->blocks[index];
    std::vector<double>& lower = correlations_[index];
    log_density += block.transform->constrain(coordinates_of(block, head), lower);
    for (std::size_t i = 1; i < block.size; ++i) {
      log_density += lkj_power(block, i, concentration) * std::log(lower[i + i * block.size]);
      for (std::size_t j = 0; j <= i; ++j)
        g(block.first + i, block.first + j) = sds_[block.first + i] * lower[i + j * block.size];
    }
  }
  g.find_reciprocals();
  std::ranges::fill(gradient_, 0);
  return log_density;
}

void Covariance::pull_back(std::span<const double> head, double concentration,
                           std::span<double> head_gradient) {
  const std::size_t size = sds_.size();
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      head_gradient[factor_->first_sd + i] += gradient_[i * size + j] * root_[i * size + j];
  }
  for (std::size_t index = 0; index < correlations_.size(); ++index) {
    const Correlated& block = factor_->blocks[index];
    const std::vector<double>& lower = correlations_[index];
    for (std::size_t i = 1; i < block.size; ++i) {
      const std::size_t row = block.first + i;
      for (std::size_t j = 0; j <= i; ++j)
        scratch_[i + j * block.size] = sds_[row] * gradient_[row * size + block.first + j];
      scratch_[i + i * block.size] += lkj_power(block, i, concentration) / lower[i + i * block.size];
    }
    block.transform->pull_back(coordinates_of(block, head), lower, std::span(scratch_).first(lower.size()),
                               coordinates_of(block, head_gradient));
  }
}

void Covariance::report(std::span<double> row) const {
  for (std::size_t index = 0; index < correlations_.size(); ++index) {
    const Correlated& block = factor_->blocks[index];
    const Eigen::Map<const Matrix> lower(correlations_[index].data(), block.size, block.size);
    for (std::size_t i = 1, place = block.first_cor; i < block.size; ++i) {
      for (std::size_t j = 0; j < i; ++j) row[place++] = lower.row(i).dot(lower.row(j));
    }
  }
}

}  // namespace halfturn::multilevel
