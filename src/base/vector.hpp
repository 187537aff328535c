// The vector and matrix types of the samplers.
#pragma once

#include <Eigen/Core>
#include <memory>
#include <span>

#include "base/pool.hpp"
#include "halfturn/random.hpp"

namespace halfturn {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using View = Eigen::Map<Eigen::VectorXd>;
using ConstView = Eigen::Map<const Eigen::VectorXd>;

/// An Eigen vector with value semantics whose memory is pooled: making one costs a few nanoseconds, so
/// kernels declare them freely. It is always aligned, which keeps the order of its sums fixed.
class Vector : public Eigen::Map<Eigen::VectorXd, Eigen::Aligned64> {
  using Base = Eigen::Map<Eigen::VectorXd, Eigen::Aligned64>;

 public:
  Vector() : Base(nullptr, 0) {}
  /// Not initialised.
  explicit Vector(Index size)
      : Base(size > 0 ? static_cast<double*>(pool::take(size * sizeof(double))) : nullptr, size) {}
  template <class Expression>
  Vector(const Eigen::DenseBase<Expression>& values) : Vector(values.size()) {
    noalias() = values.derived().matrix();
  }
  Vector(const Vector& other) : Vector(other.size()) { Base::operator=(other); }
  Vector(Vector&& other) noexcept : Vector() { exchange(other); }
  ~Vector() {
    if (size() > 0) pool::give(data(), size() * sizeof(double));
  }

  /// Like Eigen's noalias(): a matrix product on the right must not involve this vector.
  template <class Expression>
  Vector& operator=(const Eigen::DenseBase<Expression>& values) {
    if (size() != values.size()) Vector(values.size()).exchange(*this);
    noalias() = values.derived().matrix();
    return *this;
  }
  Vector& operator=(const Vector& other) {
    if (this != &other) operator= <Base>(other);
    return *this;
  }
  Vector& operator=(Vector&& other) noexcept {
    exchange(other);
    return *this;
  }

  std::span<double> span() { return {data(), static_cast<std::size_t>(size())}; }
  std::span<const double> span() const { return {data(), static_cast<std::size_t>(size())}; }

 private:
  void exchange(Vector& other) noexcept {
    double* const memory = data();
    const Index length = size();
    std::construct_at<Base>(this, other.data(), other.size());
    std::construct_at<Base>(&other, memory, length);
  }
};

inline View view(std::span<double> values) { return {values.data(), static_cast<Index>(values.size())}; }
inline ConstView view(std::span<const double> values) {
  return {values.data(), static_cast<Index>(values.size())};
}
inline std::span<double> span_of(Matrix& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.size())};
}

inline Vector standard_normal(Index size, Random& random) {
  Vector values(size);
  random.fill_normal(values.span());
  return values;
}

}  // namespace halfturn
