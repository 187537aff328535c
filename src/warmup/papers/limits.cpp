// Gradient counts from the schedules, with constants as the scaling study measures them.
#include "warmup/papers/limits.hpp"

#include <fmt/format.h>

#include "kernel/papers/recursion.hpp"

namespace halfturn {
namespace {

constexpr double gradients_per_phase = 18;
constexpr double gradients_per_recursion = 1000;
constexpr double most_gradients = 1e9;

}  // namespace

double picard_gradients(const Curvature& curvature, std::size_t dimension, double epsilon) {
  const auto phases = static_cast<double>(picard_schedule(curvature, dimension, epsilon).phases);
  return gradients_per_phase * phases + gradients_per_recursion;
}

double start_gradients(Start start, const Curvature& curvature, std::size_t dimension) {
  if (start == Start::sphmc) return picard_gradients(curvature, dimension, warm_start_epsilon);
  if (start == Start::reference) return 0;
  return gradients_per_recursion * static_cast<double>(outer_iterations(curvature, dimension));
}

void refuse_endless(const Curvature& curvature, double gradients) {
  if (gradients <= most_gradients) return;
  throw SamplingError(
      fmt::format("At a condition number beta / alpha of {:.3g} each chain would need about {:.0e} "
                  "gradients, past the limit of {:.0e}. Ask for fewer draws or a larger 'epsilon', leave out "
                  "'alpha' and 'beta' so that the density is whitened first, or use the default method.",
                  curvature.condition(), gradients, most_gradients));
}

}  // namespace halfturn
