// The base of the built-in transforms.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "halfturn/error.hpp"
#include "halfturn/parameters.hpp"

namespace halfturn {

class ShapedTransform : public Transform {
 public:
  ShapedTransform(std::vector<std::size_t> shape, std::size_t dimension)
      : shape_(std::move(shape)), dimension_(dimension) {
    if (std::ranges::count(shape_, 0) > 0) throw InputError("A parameter's sizes must be 1 or more.");
  }

  std::size_t dimension() const final { return dimension_; }
  std::vector<std::size_t> shape() const final { return shape_; }

 protected:
  using Input = std::span<const double>;
  using Output = std::span<double>;

  /// log(1 / cosh x), without overflow.
  static double log_sech(double x) {
    return std::numbers::ln2 - std::abs(x) - std::log1p(std::exp(-2 * std::abs(x)));
  }

 private:
  std::vector<std::size_t> shape_;
  std::size_t dimension_;
};

}  // namespace halfturn
