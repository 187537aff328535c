// The base of evaluators that take their points one at a time.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "halfturn/model.hpp"

namespace halfturn {

class PointwiseEvaluator : public Evaluator {
 public:
  PointwiseEvaluator(std::size_t dimension, Executor& executor) : spare_(dimension), executor_(executor) {}

  void evaluate(const Batch& batch) final;
  std::string last_rejection() const final { return rejection_; }

 protected:
  /// Returns the log density and writes its gradient. Throwing std::domain_error rejects the point.
  virtual double evaluate_point(std::span<const double> x, std::span<double> gradient) = 0;

  /// Records why a point is rejected, and returns the log density that rejects it.
  double reject(std::string reason);

 private:
  std::vector<double> spare_;
  Executor& executor_;
  std::string rejection_;
};

}  // namespace halfturn
