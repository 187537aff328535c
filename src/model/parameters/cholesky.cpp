// Transforms onto Cholesky factors. Coordinates run along the rows; values are stored by columns.
#include "model/parameters/shaped.hpp"

namespace halfturn {
namespace {

class Triangular : public ShapedTransform {
 public:
  Triangular(std::size_t size, std::size_t dimension)
      : ShapedTransform({size, size}, dimension), size_(size) {}

 protected:
  std::size_t size() const { return size_; }
  std::size_t at(std::size_t row, std::size_t column) const { return row + column * size_; }

 private:
  std::size_t size_;
};

/// Entries below the diagonal are x, and those on it exp(x).
class CholeskyCovariance : public Triangular {
 public:
  explicit CholeskyCovariance(std::size_t size) : Triangular(size, size * (size + 1) / 2) {}

  double constrain(Input x, Output values) const override {
    std::ranges::fill(values, 0.0);
    double log_jacobian = 0;
    for_each_entry([&](std::size_t k, std::size_t entry, bool diagonal) {
      values[entry] = diagonal ? std::exp(x[k]) : x[k];
      if (diagonal) log_jacobian += x[k];
    });
    return log_jacobian;
  }
  void pull_back(Input /*x*/, Input values, Input value_gradient, Output gradient) const override {
    for_each_entry([&](std::size_t k, std::size_t entry, bool diagonal) {
      gradient[k] = diagonal ? value_gradient[entry] * values[entry] + 1 : value_gradient[entry];
    });
  }
  void unconstrain(Input values, Output x) const override {
    for_each_entry([&](std::size_t k, std::size_t entry, bool diagonal) {
      x[k] = diagonal ? std::log(values[entry]) : values[entry];
    });
  }

 private:
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (std::size_t row = 0, k = 0; row < size(); ++row) {
      for (std::size_t column = 0; column <= row; ++column) visit(k++, at(row, column), column == row);
    }
  }
};

/// Each entry of a row takes tanh(x) of the length that is left, which leaves sech(x) of it; the diagonal
/// takes the rest. The Jacobian is triangular, with length * sech(x)^2 on its diagonal.
class CholeskyCorrelation : public Triangular {
 public:
  explicit CholeskyCorrelation(std::size_t size) : Triangular(size, first_of(size)) {}

  double constrain(Input x, Output values) const override {
    std::ranges::fill(values, 0.0);
    double log_jacobian = 0;
    for (std::size_t row = 0; row < size(); ++row) {
      double log_length = 0;
      for (std::size_t column = 0; column < row; ++column) {
        const double own = x[first_of(row) + column];
        const double log_left = log_sech(own);
        values[at(row, column)] = std::tanh(own) * std::exp(log_length);
        log_jacobian += log_length + 2 * log_left;
        log_length += log_left;
      }
      values[at(row, row)] = std::exp(log_length);
    }
    return log_jacobian;
  }

  void pull_back(Input x, Input values, Input value_gradient, Output gradient) const override {
    for_each_backwards(values, [&, later = 0.0](std::size_t row, std::size_t column, double left) mutable {
      // `later` is the derivative in the log of the length that this entry leaves.
      if (column + 1 == row) later = value_gradient[at(row, row)] * values[at(row, row)];
      const std::size_t k = first_of(row) + column;
      const double own = value_gradient[at(row, column)];
      gradient[k] = own * left / std::cosh(x[k]) - std::tanh(x[k]) * (later + 2);
      later += own * values[at(row, column)] + 1;
    });
  }

  void unconstrain(Input values, Output x) const override {
    for_each_backwards(values, [&](std::size_t row, std::size_t column, double left) {
      x[first_of(row) + column] = std::asinh(values[at(row, column)] / left);
    });
  }

 private:
  static std::size_t first_of(std::size_t row) { return row * (row - 1) / 2; }

  /// Visits each row from the diagonal leftwards, with the length of the entries to the right.
  template <class Visit>
  void for_each_backwards(Input values, Visit visit) const {
    for (std::size_t row = 1; row < size(); ++row) {
      double left = values[at(row, row)];
      for (std::size_t column = row; column-- > 0;) {
        visit(row, column, left);
        left = std::hypot(left, values[at(row, column)]);
      }
    }
  }
};

}  // namespace

Constraint cholesky_correlation(std::size_t size) { return std::make_shared<CholeskyCorrelation>(size); }
Constraint cholesky_covariance(std::size_t size) { return std::make_shared<CholeskyCovariance>(size); }

}  // namespace halfturn
