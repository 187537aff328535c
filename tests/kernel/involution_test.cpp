// A user's own involution, with a momentum law that depends on the position.
#include "halfturn/involution.hpp"

#include <gtest/gtest.h>

#include "halfturn/error.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace halfturn::testing {
namespace {

using Values = std::span<const double>;

double width(double x) { return 1.2 + std::tanh(x); }

/// Proposes p ~ N(x, width(x)^2) and swaps it with x.
Involution swap_move(const Marginal& marginal, bool with_normaliser) {
  return {.momentum_dimension = 1,
          .draw_momentum = [](Values x, std::span<double> p,
                              Random& random) { p[0] = x[0] + width(x[0]) * random.normal(); },
          .energy =
              [=](Values x, Values p) {
                const double z = (p[0] - x[0]) / width(x[0]);
                return marginal.potential(x[0]) + z * z / 2 + (with_normaliser ? std::log(width(x[0])) : 0);
              },
          .map = [](std::span<double> x, std::span<double> p) { std::swap(x[0], p[0]); }};
}

Moves run(const Involution& involution, const ProductTarget& target) {
  const auto step = [&](Chain& chain) -> Task<> {
    involutive_step(involution, chain.state.x.span(), chain.random);
    co_return;
  };
  return run_chains(target.model(), [&](Random& random) { return target.draw(random); }, step, 40000, 3);
}

TEST(Involution, KeepsTheLawOnlyWithTheMomentumsNormaliser) {
  const ProductTarget target(log_gamma_marginal(), 1);
  const Moves right = run(swap_move(log_gamma_marginal(), true), target);
  EXPECT_GT(right.moved(), 0.5);
  EXPECT_LT(target.law_z(right.after), z_limit);
  EXPECT_LT(exchange_z(right.before, right.after), z_limit);
  EXPECT_GT(target.law_z(run(swap_move(log_gamma_marginal(), false), target).after), z_fault);
}

TEST(Involution, AMapThatIsNoInvolutionShows) {
  Involution involution = swap_move(log_gamma_marginal(), true);
  Random random(1);
  std::array x = {0.5};
  EXPECT_EQ(involution_error(involution, x, random), 0);
  involution.map = [](std::span<double> position, std::span<double> p) { position[0] += p[0]; };
  EXPECT_GT(involution_error(involution, x, random), 1e-3);
  EXPECT_THROW(involutive_step({}, x, random), InputError);
}

}  // namespace
}  // namespace halfturn::testing
