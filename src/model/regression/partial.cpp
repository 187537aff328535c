// A selection of a likelihood's blocks plus the whole prior.
#include "model/regression/partial.hpp"

#include <algorithm>
#include <utility>

#include "halfturn/abilities.hpp"

namespace halfturn::regression {
namespace {

class PartialEvaluator final : public Evaluator {
 public:
  PartialEvaluator(std::unique_ptr<Evaluator> likelihood, const JointPrior& prior)
      : likelihood_(std::move(likelihood)), prior_(prior) {}

  void evaluate(const Batch& batch) override {
    likelihood_->evaluate(batch);
    prior_.add_to(batch);
  }

 private:
  std::unique_ptr<Evaluator> likelihood_;
  const JointPrior& prior_;
};

class Partial final : public Model, public HasHessian {
 public:
  Partial(const Likelihood& likelihood, const JointPrior& prior, std::size_t stride)
      : likelihood_(likelihood), prior_(prior), selection_(likelihood.every(stride)) {}
  Partial(std::unique_ptr<Likelihood> likelihood, const JointPrior& prior) : Partial(*likelihood, prior, 1) {
    owned_ = std::move(likelihood);
  }

  std::size_t dimension() const override { return likelihood_.dimension(); }
  std::unique_ptr<Evaluator> make_evaluator(Executor& executor) const override {
    return std::make_unique<PartialEvaluator>(likelihood_.make_evaluator(selection_, executor), prior_);
  }
  Traits traits() const override {
    Traits traits = likelihood_.traits(std::vector<double>(dimension()));
    traits.gradient_cost /= selection_.weight;
    return traits;
  }
  void hessian(std::span<const double> position, std::span<double> matrix,
               Executor& executor) const override {
    fill_hessian(likelihood_.information(position, selection_, executor), prior_, position, matrix);
    fill_hessian_by_differences(*this, position, prior_.coefficients().size(), matrix, executor);
  }
  double hessian_cost() const override {
    return 0.6 + likelihood_.gram_cost() / selection_.weight / traits().gradient_cost;
  }

 private:
  std::unique_ptr<Likelihood> owned_;
  const Likelihood& likelihood_;
  const JointPrior& prior_;
  Likelihood::Selection selection_;
};

}  // namespace

void fill_hessian(std::span<const double> information, const JointPrior& prior,
                  std::span<const double> position, std::span<double> matrix) {
  const std::span<const Prior> priors = prior.coefficients();
  for (std::size_t j = 0; j < priors.size(); ++j) {
    std::copy_n(&information[j * priors.size()], priors.size(), &matrix[j * position.size()]);
    matrix[j * position.size() + j] += priors[j].curvature(position[j]);
  }
}

void fill_hessian_by_differences(const Model& model, std::span<const double> position, std::size_t first,
                                 std::span<double> matrix, Executor& executor) {
  constexpr double step = 1e-4;
  const std::size_t size = model.dimension();
  if (first == size) return;
  const auto evaluator = model.make_evaluator(executor);
  std::vector<double> pair(2 * size);
  std::vector<double> gradients(2 * size);
  for (std::size_t j = first; j < size; ++j) {
    std::ranges::copy(position, std::ranges::copy(position, pair.begin()).out);
    pair[j] -= step;
    pair[size + j] += step;
    evaluator->evaluate({.size = 2, .positions = pair, .gradients = gradients});
    for (std::size_t k = 0; k <= j; ++k) {
      matrix[j * size + k] = matrix[k * size + j] = (gradients[k] - gradients[size + k]) / (2 * step);
    }
  }
}

std::unique_ptr<Model> make_thinned(const Likelihood& likelihood, const JointPrior& prior,
                                    std::size_t stride) {
  return std::make_unique<Partial>(likelihood, prior, stride);
}

std::unique_ptr<Model> make_subset(const Likelihood& likelihood, const JointPrior& prior,
                                   std::span<const std::uint32_t> rows) {
  return std::make_unique<Partial>(std::make_unique<Likelihood>(likelihood, rows), prior);
}

}  // namespace halfturn::regression
