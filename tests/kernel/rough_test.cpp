// Kernels stay exact however wrong a rough gradient is, so long as it is one function of the point.
#include <gtest/gtest.h>

#include "kernel/adjusted.hpp"
#include "kernel/nuts.hpp"
#include "kernel/pbps.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace halfturn::testing {
namespace {

class RoughEvaluator : public Evaluator {
 public:
  RoughEvaluator(std::unique_ptr<Evaluator> exact, bool rough_values)
      : exact_(std::move(exact)), rough_values_(rough_values) {}

  void evaluate(const Batch& batch) override {
    exact_->evaluate(batch);
    if (!batch.rough) return;
    for (double& slope : batch.gradients) slope = 0.6 * slope + 0.5;
    if (rough_values_) view(batch.log_densities) *= 0.8;
  }

 private:
  std::unique_ptr<Evaluator> exact_;
  bool rough_values_;
};

class RoughModel : public Model {
 public:
  RoughModel(Density exact, bool rough_values) : exact_(std::move(exact)), rough_values_(rough_values) {}

  std::size_t dimension() const override { return exact_.dimension(); }
  Traits traits() const override { return {.has_rough = true}; }
  std::unique_ptr<Evaluator> make_evaluator(Executor& executor) const override {
    return std::make_unique<RoughEvaluator>(exact_.make_evaluator(executor), rough_values_);
  }

 private:
  Density exact_;
  bool rough_values_;
};

double law_error(const Kernel& kernel, bool rough_values) {
  const ProductTarget target(log_gamma_marginal(), 3);
  const auto start = [&](Random& random) { return target.draw(random); };
  const auto step = [&](Chain& chain) -> Task<> { co_await kernel.step(chain); };
  const Moves moves = run_chains(RoughModel(target.model(), rough_values), start, step, 20000, 4);
  EXPECT_GT(moves.moved(), 0.5);
  return target.law_z(moves.after);
}

/// Chains take different numbers of steps, so one block holds requests of every kind.
const HmcSettings mixed_lengths{{.step_size = 0.6}, 2, 0.3};

TEST(RoughKicks, KeepTheLaw) {
  EXPECT_LT(law_error(HmcKernel(mixed_lengths), false), z_limit);
  EXPECT_LT(law_error(NutsKernel({{.step_size = 0.8}, 2, {.most_halvings = 2, .tolerance = 0.5}}), false),
            z_limit);
  const PbpsKernel pbps({.remainder = {Eigen::VectorXd::Zero(3)},
                         .bounces = std::make_shared<AdjustedBounces>(2),
                         .escape_share = 0.3,
                         .escape = mixed_lengths});
  EXPECT_LT(law_error(pbps, false), z_limit);
}

TEST(RoughKicks, WithRoughValuesAreCaught) { EXPECT_GT(law_error(HmcKernel(mixed_lengths), true), z_fault); }

}  // namespace
}  // namespace halfturn::testing
