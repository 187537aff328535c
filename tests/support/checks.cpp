// Running means by Welford's update.
#include "support/checks.hpp"

#include <cmath>

namespace halfturn::testing {

void Mean::add(double value) {
  const double change = value - mean_;
  mean_ += change / static_cast<double>(++count_);
  squares_ += change * (value - mean_);
}

double Mean::standard_error() const {
  const auto count = static_cast<double>(count_);
  return std::sqrt(squares_ / (count * (count - 1)));
}

double Mean::z(double expected) const {
  if (count_ > 1 && mean_ == expected) return 0;
  const double z = std::abs(mean_ - expected) / standard_error();
  return std::isnan(z) ? INFINITY : z;
}

}  // namespace halfturn::testing
