// Named and constrained parameters, and a density written in terms of them.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "halfturn/model.hpp"

namespace halfturn {

/// A smooth one-to-one map from unconstrained coordinates x onto a parameter's possible values.
class Transform {
 public:
  virtual ~Transform() = default;

  /// How many coordinates it takes.
  virtual std::size_t dimension() const = 0;
  /// The extents of the values: none for a scalar. The first index varies fastest, as in Eigen and Stan.
  virtual std::vector<std::size_t> shape() const = 0;

  /// Writes the values, and returns the log of the Jacobian determinant.
  virtual double constrain(std::span<const double> x, std::span<double> values) const = 0;
  /// Given the gradient of f in the values, writes the gradient in x of f plus the log Jacobian.
  virtual void pull_back(std::span<const double> x, std::span<const double> values,
                         std::span<const double> value_gradient, std::span<double> gradient) const = 0;
  /// The inverse of constrain(). Values that break the constraint may give anything.
  virtual void unconstrain(std::span<const double> values, std::span<double> x) const = 0;
};

using Constraint = std::shared_ptr<const Transform>;

struct Bounds {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
};

// These throw InputError for an empty shape or bounds out of order. A density is taken with respect to the
// values that each one calls free.

Constraint unbounded(const std::vector<std::size_t>& shape = {});
Constraint bounded(Bounds bounds, const std::vector<std::size_t>& shape = {});
/// Increasing values, all above `lower`.
Constraint ordered(std::size_t size, double lower = Bounds().lower);
/// Positive values that sum to 1. All but the last are free.
Constraint simplex(std::size_t size);
/// The Cholesky factor of a correlation matrix, size x size. The entries below the diagonal are free.
Constraint cholesky_correlation(std::size_t size);
/// The Cholesky factor of a covariance matrix, size x size. The entries on and below the diagonal are free.
Constraint cholesky_covariance(std::size_t size);

/// Where one parameter lies among the values of all, and so in their gradient.
struct Parameter {
  std::size_t first = 0;
  std::size_t size = 0;

  template <class Number>
  std::span<Number> in(std::span<Number> values) const {
    return values.subspan(first, size);
  }
  /// Its first value, which is all of a scalar.
  template <class Number>
  Number& operator()(std::span<Number> values) const {
    return values[first];
  }
};

/// A model's parameters, in the order in which they were added.
class Parameters {
 public:
  /// Throws InputError unless the name is a new identifier.
  Parameter add(const std::string& name, Constraint constraint = unbounded());

  std::size_t dimension() const { return dimension_; }
  /// One for each value, named as in Stan: sigma, beta.2, L.2.1.
  const std::vector<Column>& columns() const { return columns_; }

  /// As in Transform, for all parameters at once.
  double constrain(std::span<const double> x, std::span<double> values) const;
  void pull_back(std::span<const double> x, std::span<const double> values,
                 std::span<const double> value_gradient, std::span<double> gradient) const;
  /// A parameter whose values are all NaN gets NaN. Throws InputError, naming one that breaks its constraint.
  std::vector<double> unconstrain(std::span<const double> values) const;

 private:
  struct Entry {
    std::string name;
    Constraint transform;
    Parameter coordinates;
    Parameter values;
  };

  std::vector<Entry> entries_;
  std::vector<Column> columns_;
  std::size_t dimension_ = 0;
};

/// A user's density over constrained values. Halfturn applies the transforms and their Jacobians.
class ConstrainedDensity : public Model {
 public:
  /// Returns the log density and adds its gradient in the values to `gradient`, which arrives as zeros. The
  /// rules on threads, rejections and exceptions are those of Density.
  using Function = std::function<double(std::span<const double> values, std::span<double> gradient)>;

  ConstrainedDensity(Parameters parameters, Function function);

  std::size_t dimension() const override { return parameters_.dimension(); }
  std::unique_ptr<Evaluator> make_evaluator(Executor& executor) const override;
  std::vector<Column> columns() const override { return parameters_.columns(); }
  /// Reads values by name, with matrices as lists of rows. Parameters may be left out.
  std::vector<double> unconstrain(std::string_view json) const override;

 private:
  Parameters parameters_;
  Function function_;
};

}  // namespace halfturn
