// A regression's posterior as its likelihood's pass over the rows plus its prior.
#include "model/regression/posterior.hpp"

#include <algorithm>
#include <iterator>

#include "model/regression/expansion.hpp"
#include "model/regression/partial.hpp"

namespace halfturn::regression {
namespace {

class RowEvaluator final : public Evaluator {
 public:
  RowEvaluator(const Regression& regression, std::unique_ptr<Evaluator> likelihood)
      : regression_(regression), likelihood_(std::move(likelihood)) {}

  void evaluate(const Batch& batch) override {
    likelihood_->evaluate(batch);
    regression_.prior.add_to(batch);
  }

  void report(std::span<const double> positions, std::span<const std::uint64_t> seeds,
              std::span<double> rows) override {
    regression_.parameters.report(positions, seeds, rows);
  }

 private:
  const Regression& regression_;
  std::unique_ptr<Evaluator> likelihood_;
};

class RowPosterior final : public Posterior, public HasCurvatureBounds, public HasRows {
 public:
  RowPosterior(Regression regression, std::unique_ptr<Likelihood> likelihood)
      : Posterior(std::move(regression)),
        likelihood_(std::move(likelihood)),
        traits_(likelihood_->traits(regression_.guess)) {}

  std::unique_ptr<Evaluator> make_evaluator(Executor& executor) const override {
    return std::make_unique<RowEvaluator>(regression_, likelihood_->make_evaluator(executor));
  }

  Traits traits() const override { return traits_; }

  std::vector<double> unconstrain(std::string_view json) const override {
    return regression_.parameters.unconstrain(json);
  }

  void hessian(std::span<const double> position, std::span<double> matrix,
               Executor& executor) const override {
    fill_hessian(likelihood_->information(position, executor), regression_.prior, position, matrix);
    fill_hessian_by_differences(*this, position, regression_.prior.coefficients().size(), matrix, executor);
  }

  double hessian_cost() const override {
    return 0.6 + 2.0 * regression_.prior.scales().size() + likelihood_->gram_cost() / traits_.gradient_cost;
  }

  bool curvature_bounds(std::span<double> lower, std::span<double> upper, Executor& executor) const override {
    const double greatest = likelihood_->family().traits().greatest_curvature;
    if (greatest == 0) return false;
    std::ranges::transform(likelihood_->gram(executor), upper.begin(),
                           [&](double cell) { return greatest * cell; });
    std::ranges::fill(lower, 0);
    for (std::size_t j = 0; j < dimension(); ++j) {
      const Prior& prior = regression_.prior.coefficients()[j];
      lower[j * dimension() + j] = prior.least_curvature();
      upper[j * dimension() + j] += prior.curvature(prior.location);
    }
    return true;
  }

  RowsOutlook outlook() const override { return rows_outlook(*likelihood_, regression_.guess); }

  std::unique_ptr<RowTerms> expand(std::span<const double> point, const Matrix& factor, double reach,
                                   Executor& executor) const override {
    return expand_rows(*likelihood_, regression_.prior, point, factor, reach, executor);
  }

 private:
  std::unique_ptr<Likelihood> likelihood_;
  Traits traits_;
};

}  // namespace

void Posterior::guess(std::span<double> position) const {
  std::ranges::copy(regression_.guess, position.begin());
}

void adopt_mode(Regression& regression, SearchResult result) {
  std::ranges::move(result.warnings, std::back_inserter(regression.description.warnings));
  if (!result.dominant || !result.dominant->converged) return;
  regression.guess.assign(result.dominant->means.begin(), result.dominant->means.end());
  regression.guess_is_dominant_mode = true;
}

std::unique_ptr<Model> make_row_posterior(Regression regression, std::unique_ptr<Likelihood> likelihood) {
  return std::make_unique<RowPosterior>(std::move(regression), std::move(likelihood));
}

}  // namespace halfturn::regression
