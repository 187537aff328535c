// Each sampler here draws a noisy observation of x, and then x given that observation.
#include "kernel/papers/recursion.hpp"

#include <cmath>

#include "kernel/papers/fors.hpp"
#include "kernel/papers/picard.hpp"
#include "kernel/papers/review.hpp"

namespace halfturn {
namespace {

/// tau once the condition number is below 2. The paper asks for a constant below 1/4.
constexpr double last_stages_noise = 0.2;

/// Under a tilt of this variance the condition number is at most 3.
double outer_variance(const Curvature& curvature) { return 1 / (2 * curvature.beta); }

Vector add_noise(const Vector& x, double variance, Random& random) {
  return x + std::sqrt(variance) * standard_normal(x.size(), random);
}

}  // namespace

Task<> tighten_tilt(Chain& chain, Potential& potential, double epsilon, Vector& x) {
  const Curvature curvature = potential.curvature();
  const PicardSchedule schedule = picard_schedule(curvature, chain.dimension(), epsilon);
  const Probe settled = co_await descend(chain, potential, x);
  x = co_await smoothed_draw(chain, potential, schedule, settled.x);
  const double noise = curvature.condition() >= 2 ? curvature.condition() : last_stages_noise;
  const Vector y = add_noise(x, noise / curvature.beta, chain.random);
  // The phases' own smoothing is part of the noise between x and y.
  potential.tilt = potential.tilt.observe(y.span(), (schedule.smoothing + noise) / curvature.beta);
}

Task<Vector> recursive_draw(Chain& chain, Potential potential, double epsilon, Vector start) {
  const double enough = fors_precision(potential.untilted, chain.dimension(), epsilon);
  while (potential.tilt.precision < enough) co_await tighten_tilt(chain, potential, epsilon, start);
  co_return co_await fors_draw(chain, potential, std::move(start));
}

Task<Vector> picard_draw(Chain& chain, const Curvature& curvature, double epsilon, const Vector& start) {
  const PicardSchedule schedule = picard_schedule(curvature, chain.dimension(), epsilon);
  Potential potential{curvature};
  const Vector y = co_await smoothed_draw(chain, potential, schedule, start);
  potential.tilt = potential.tilt.observe(y.span(), schedule.smoothing / curvature.beta);
  co_return co_await recursive_draw(chain, potential, epsilon, y);
}

Task<Vector> find_mode(Chain& chain, const Curvature& curvature, double epsilon, Vector start) {
  const Potential potential{curvature};
  const double goal = curvature.alpha * epsilon * epsilon;
  const Probe mode = co_await descend(chain, potential, std::move(start), goal);
  co_return mode.x;
}

Task<Tilt> outer_iteration(Chain& chain, const Curvature& curvature, Vector& x) {
  const double variance = outer_variance(curvature);
  const Potential potential{curvature, Tilt{}.observe(add_noise(x, variance, chain.random).span(), variance)};
  x = co_await recursive_draw(chain, potential, warm_start_epsilon, x);
  co_return potential.tilt;
}

Task<Vector> outer_proximal_draw(Chain& chain, const Curvature& curvature, Vector start) {
  const Potential potential{curvature};
  const Probe settled = co_await descend(chain, potential, std::move(start));
  Vector x = add_noise(settled.x, outer_variance(curvature), chain.random);
  for (std::size_t left = outer_iterations(curvature, chain.dimension()); left > 0; --left) {
    co_await outer_iteration(chain, curvature, x);
  }
  co_return x;
}

Task<Info> SphmcKernel::step(Chain& chain) const {
  chain.state.x = co_await picard_draw(chain, curvature_, epsilon_, modes_[chain.index]);
  chain.state.forget();
  co_return Info{};
}

void SphmcKernel::describe(RunRecord& record) const {
  const PicardSchedule schedule = picard_schedule(curvature_, modes_.front().size(), epsilon_);
  record.method = Method::sphmc;
  record.settings = {{"step_size", schedule.quadrature.step},
                     {"eta", schedule.smoothing},
                     {"phases", static_cast<double>(schedule.phases)}};
  describe_curvature(curvature_, record);
  describe_approximation(epsilon_, record);
}

void SphmcKernel::review(RunRecord& record) const { review_approximation(epsilon_, record); }

}  // namespace halfturn
