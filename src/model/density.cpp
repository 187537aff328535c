// Evaluates a user's function.
#include "halfturn/density.hpp"

#include <utility>

#include "halfturn/error.hpp"
#include "model/pointwise.hpp"

namespace halfturn {
namespace {

class DensityEvaluator : public PointwiseEvaluator {
 public:
  DensityEvaluator(std::size_t dimension, const Density::Function& function, Executor& executor)
      : PointwiseEvaluator(dimension, executor), function_(function) {}

 protected:
  double evaluate_point(std::span<const double> x, std::span<double> gradient) override {
    return function_(x, gradient);
  }

 private:
  const Density::Function& function_;
};

}  // namespace

Density::Density(std::size_t dimension, Function function)
    : dimension_(dimension), function_(std::move(function)) {
  if (dimension == 0) throw InputError("A density needs at least one dimension.");
}

Density Density::from_score(std::size_t dimension, Score score) {
  Density density(dimension,
                  [score = std::move(score)](std::span<const double> x, std::span<double> gradient) {
                    score(x, gradient);
                    return 0.0;
                  });
  density.has_value_ = false;
  return density;
}

std::unique_ptr<Evaluator> Density::make_evaluator(Executor& executor) const {
  return std::make_unique<DensityEvaluator>(dimension_, function_, executor);
}

}  // namespace halfturn
