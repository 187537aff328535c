// Transforms for values that are unbounded, bounded, or ordered.
#include <numeric>

#include "model/parameters/shaped.hpp"

namespace halfturn {
namespace {

class Elementwise : public ShapedTransform {
 public:
  explicit Elementwise(const std::vector<std::size_t>& shape)
      : ShapedTransform(shape, std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies())) {}
};

class Unbounded : public Elementwise {
 public:
  using Elementwise::Elementwise;

  double constrain(Input x, Output values) const override {
    std::ranges::copy(x, values.begin());
    return 0;
  }
  void pull_back(Input /*x*/, Input /*values*/, Input value_gradient, Output gradient) const override {
    std::ranges::copy(value_gradient, gradient.begin());
  }
  void unconstrain(Input values, Output x) const override { std::ranges::copy(values, x.begin()); }
};

/// value = bound + side exp(x), where the side is 1 or -1.
class OneBound : public Elementwise {
 public:
  OneBound(const std::vector<std::size_t>& shape, double bound, double side)
      : Elementwise(shape), bound_(bound), side_(side) {}

  double constrain(Input x, Output values) const override {
    for (std::size_t i = 0; i < x.size(); ++i) values[i] = bound_ + side_ * std::exp(x[i]);
    return std::accumulate(x.begin(), x.end(), 0.0);
  }
  void pull_back(Input x, Input /*values*/, Input value_gradient, Output gradient) const override {
    for (std::size_t i = 0; i < x.size(); ++i) gradient[i] = value_gradient[i] * side_ * std::exp(x[i]) + 1;
  }
  void unconstrain(Input values, Output x) const override {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::log(side_ * (values[i] - bound_));
  }

 private:
  double bound_;
  double side_;
};

/// value = lower + width logistic(x), measured from the nearer bound so that no digits are lost beside it.
class Interval : public Elementwise {
 public:
  Interval(const std::vector<std::size_t>& shape, Bounds bounds)
      : Elementwise(shape), bounds_(bounds), width_(bounds.upper - bounds.lower) {}

  double constrain(Input x, Output values) const override {
    double log_jacobian = x.size() * std::log(width_ / 4);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double gap = width_ * smaller_share(x[i]);
      values[i] = x[i] < 0 ? bounds_.lower + gap : bounds_.upper - gap;
      log_jacobian += 2 * log_sech(x[i] / 2);
    }
    return log_jacobian;
  }
  void pull_back(Input x, Input /*values*/, Input value_gradient, Output gradient) const override {
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double share = smaller_share(x[i]);
      gradient[i] = value_gradient[i] * width_ * share * (1 - share) - std::copysign(1 - 2 * share, x[i]);
    }
  }
  void unconstrain(Input values, Output x) const override {
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] = std::log(values[i] - bounds_.lower) - std::log(bounds_.upper - values[i]);
    }
  }

 private:
  static double smaller_share(double x) { return 1 / (1 + std::exp(std::abs(x))); }

  Bounds bounds_;
  double width_;
};

/// Each value is exp(x) above the one before. The first is x itself if nothing lies below it.
class Ordered : public ShapedTransform {
 public:
  Ordered(std::size_t size, double lower) : ShapedTransform({size}, size), lower_(lower) {}

  double constrain(Input x, Output values) const override {
    double log_jacobian = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      values[i] = is_gap(i) ? below(values, i) + std::exp(x[i]) : x[i];
      if (is_gap(i)) log_jacobian += x[i];
    }
    return log_jacobian;
  }
  void pull_back(Input x, Input /*values*/, Input value_gradient, Output gradient) const override {
    double above = 0;
    for (std::size_t i = x.size(); i-- > 0;) {
      above += value_gradient[i];
      gradient[i] = is_gap(i) ? above * std::exp(x[i]) + 1 : above;
    }
  }
  void unconstrain(Input values, Output x) const override {
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] = is_gap(i) ? std::log(values[i] - below(values, i)) : values[i];
    }
  }

 private:
  bool is_gap(std::size_t i) const { return i > 0 || std::isfinite(lower_); }
  double below(Input values, std::size_t i) const { return i > 0 ? values[i - 1] : lower_; }

  double lower_;
};

void validate(Bounds bounds) {
  if (!(bounds.lower < bounds.upper)) throw InputError("A lower bound must be less than the upper bound.");
}

}  // namespace

Constraint unbounded(const std::vector<std::size_t>& shape) { return std::make_shared<Unbounded>(shape); }

Constraint bounded(Bounds bounds, const std::vector<std::size_t>& shape) {
  validate(bounds);
  const bool has_lower = std::isfinite(bounds.lower);
  const bool has_upper = std::isfinite(bounds.upper);
  if (has_lower && has_upper) return std::make_shared<Interval>(shape, bounds);
  if (has_lower) return std::make_shared<OneBound>(shape, bounds.lower, 1);
  if (has_upper) return std::make_shared<OneBound>(shape, bounds.upper, -1);
  return unbounded(shape);
}

Constraint ordered(std::size_t size, double lower) {
  validate({.lower = lower});
  return std::make_shared<Ordered>(size, lower);
}

}  // namespace halfturn
