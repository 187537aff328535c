// A model made from one function.
#pragma once

#include <functional>
#include <span>

#include "halfturn/model.hpp"

namespace halfturn {

/// A user's density. The function is called from several threads at once. It rejects a point by returning
/// -infinity or NaN, or by throwing std::domain_error; any other exception stops the run.
class Density : public Model {
 public:
  /// Returns the log density at `x` and writes its gradient.
  using Function = std::function<double(std::span<const double> x, std::span<double> gradient)>;
  /// Writes the gradient of a log density whose value is unknown.
  using Score = std::function<void(std::span<const double> x, std::span<double> gradient)>;

  Density(std::size_t dimension, Function function);
  /// A model with a gradient and no value, for the methods that need none.
  static Density from_score(std::size_t dimension, Score score);

  std::size_t dimension() const override { return dimension_; }
  std::unique_ptr<Evaluator> make_evaluator(Executor& executor) const override;
  Traits traits() const override { return {.has_value = has_value_}; }

 private:
  std::size_t dimension_;
  Function function_;
  bool has_value_ = true;
};

}  // namespace halfturn
