// The ability behind `rows` events: a potential split into a Gaussian and one small term for each row.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/vector.hpp"
#include "halfturn/model.hpp"

namespace halfturn {

/// 2 (e^D - 1 - D) / D^2: how far an exponential's remainder outgrows its first term. It rises from 1.
inline double swell(double distance) {
  if (distance < 1e-3) return 1 + distance / 2;
  return distance < 700 ? 2 * (std::expm1(distance) - distance) / (distance * distance) : INFINITY;
}

/// Terms that share a bound. Each has steepness * |Z|^3 <= size, and wherever |x| <= X its slope obeys
/// |r'(delta)| <= steepness * delta^2 * swell(growth * X).
struct TermClass {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  double size = 0;
  double growth = 0;
};

/// What one look at a term's row shows of an arc.
struct Touch {
  std::uint32_t term = 0;  ///< The caller's to set.
  std::uint32_t row = 0;
  double steepness = 0;
  double predictor = 0;  ///< At x = 0.
  double center = 0;     ///< <Z, c>, and likewise the next two.
  double offset = 0;
  double momentum = 0;
};

/// The posterior from some of a model's rows. It has HasHessian, and refers to that model.
struct Subsample {
  std::unique_ptr<Model> model;
  double share = 0;  ///< Of the rows.
};

/// A model's rows, from the least Gaussian to the most.
class RankedRows {
 public:
  virtual ~RankedRows() = default;
  /// About this share of the rows, those whose terms have the largest bounds, with their own weights.
  virtual Subsample largest(double share) const = 0;
};

/// The model can set apart the rows that a sketch keeps. It has HasHessian too.
class HasSketches {
 public:
  virtual ~HasSketches() = default;

  /// 0 if its rows cannot be ranked after all.
  virtual double sketchable_rows() const = 0;
  /// For a posterior near point + factor * (standard normal). The result refers to this model.
  virtual std::unique_ptr<RankedRows> rank_rows(std::span<const double> point, const Matrix& factor,
                                                Executor& executor) const = 0;
};

/// In whitened coordinates, V(x) = |x|^2 / 2 + <g0, x> + the sum over terms of r(<Z, x>), up to a constant.
/// Every r starts at the third order.
class RowTerms : public RankedRows {
 public:
  /// They cover every term whose r is not 0.
  virtual std::span<const TermClass> classes() const = 0;
  /// Turns an arc's three vectors into the form that touch() needs.
  virtual Vector aim(const Vector& center, const Vector& offset, const Vector& momentum) const = 0;
  /// Several at once, so that their loads from memory overlap.
  virtual void touch(const Vector& aimed, std::span<Touch> touches) const = 0;
  /// r'(delta)
  virtual double slope(const Touch& touch, double delta) const = 0;
  /// Z
  virtual Vector direction(const Touch& touch) const = 0;
};

/// What can be said of a model's terms before any pass over its rows.
struct RowsOutlook {
  std::string obstacle;   ///< Why there are no such terms, as a sentence. Empty if there are.
  double rows = 0;        ///< The touches that add up to one pass.
  double touch_cost = 0;  ///< In nanoseconds.
  double least_size = 0;  ///< About the least that the sizes of all terms could add up to.
};

/// A model with this ability has HasHessian too, and its Hessian is exact.
class HasRows : public HasSketches {
 public:
  virtual RowsOutlook outlook() const = 0;

  /// The terms for position = point + factor * x, which add up as RowTerms says if factor * factor' is the
  /// inverse of the Hessian at `point`. Their bounds are tightest for |x| up to `reach`. It costs about one
  /// Hessian, and the result refers to this model.
  virtual std::unique_ptr<RowTerms> expand(std::span<const double> point, const Matrix& factor, double reach,
                                           Executor& executor) const = 0;

  double sketchable_rows() const override { return outlook().rows; }
  std::unique_ptr<RankedRows> rank_rows(std::span<const double> point, const Matrix& factor,
                                        Executor& executor) const override {
    return expand(point, factor, 3, executor);
  }
};

}  // namespace halfturn
