// Surveys the curvature, says what it rests on, and freezes a schedule.
#include "warmup/papers/plans.hpp"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "kernel/papers/published.hpp"
#include "kernel/papers/recursion.hpp"
#include "warmup/choice.hpp"
#include "warmup/papers/curvature.hpp"
#include "warmup/papers/limits.hpp"
#include "warmup/papers/starts.hpp"

namespace halfturn {
namespace {

/// Whitened curvatures that differ by more than this belong to a funnel or a wall.
constexpr double largest_whitened_condition = 2000;
constexpr double gradients_per_chain_step = 9;
constexpr std::size_t most_transitions_per_draw = 1000;

Curvature settle_curvature(Pilots& pilots, const Matrix& bulk) {
  const auto [curvature, concave] = survey_curvature(pilots, bulk);
  const bool whitened = !curvature.alpha_promised && !curvature.beta_promised;
  if (whitened && curvature.condition() > largest_whitened_condition) {
    throw SamplingError(fmt::format(
        "Even after whitening, the curvature of minus the log density varies by a factor of {:.0f}{}. This "
        "method assumes a smooth, strongly convex one; use the default method, which does not.",
        curvature.condition(), concave ? ", and it is not convex" : ""));
  }
  if (!curvature.alpha_promised || !curvature.beta_promised) {
    const char* estimated = whitened                   ? "alpha and beta were"
                            : curvature.alpha_promised ? "beta was"
                                                       : "alpha was";
    pilots.record.notes.emplace_back(
        "estimated_curvature",
        fmt::format("The curvature bounds are not guaranteed: {} estimated over the bulk of the posterior "
                    "(beta / alpha "
                    "= {:.3g}{}). Gradients that contradict an estimate are counted as violations.",
                    estimated, curvature.condition(), whitened ? " after whitening" : ""));
  }
  if (concave) {
    pilots.record.warnings.emplace_back(
        "not_log_concave",
        "Minus the log density is not convex in the bulk of the posterior, so the error may be above "
        "epsilon. Check the draws against an exact method's.");
  }
  return curvature;
}

Plan plan_sphmc(Pilots& pilots, const Curvature& curvature) {
  Ensemble& ensemble = pilots.ensemble;
  const double epsilon = pilots.options.epsilon;
  const auto draws = static_cast<double>(pilots.options.draws);
  refuse_endless(curvature, draws * picard_gradients(curvature, ensemble.dimension(), epsilon));
  std::vector<Vector> modes(ensemble.chains().size());
  ensemble.run([&](Chain& chain) -> Task<> {
    modes[chain.index] = co_await find_mode(chain, curvature, epsilon, chain.state.x);
  });
  return {std::make_shared<SphmcKernel>(curvature, epsilon, std::move(modes))};
}

Plan plan_published(Pilots& pilots, const Curvature& curvature) {
  const Options& options = pilots.options;
  const Index dimension = pilots.ensemble.dimension();
  const Start start = options.start == Start::automatic ? Start::recursive : options.start;
  ChainSchedule schedule = chain_schedule(curvature, dimension, options.epsilon);
  if (options.events == Events::bound) schedule.events = Events::bound;
  const double steps = static_cast<double>(options.draws) * static_cast<double>(schedule.relaxation);
  refuse_endless(curvature, start_gradients(start, curvature, dimension) + gradients_per_chain_step * steps);

  pilots.record.start = start;
  if (start != Start::reference) {
    pilots.ensemble.run([&](Chain& chain) { return take_start(chain, start, curvature); });
  }
  auto kernel = std::make_shared<PublishedKernel>(curvature, schedule, options.epsilon);
  pilots.burn(*kernel, schedule.burn_in);
  return {std::move(kernel), schedule.relaxation};
}

/// With the Gaussian in the flow and eta = 1, the field is measured from the origin, not from a draw of q_y.
Thinning capped_thinning(const Curvature& curvature, Index dimension, double epsilon) {
  const ChainSchedule schedule = chain_schedule(curvature, dimension, epsilon);
  const double lipschitz = std::max(curvature.beta - 1, 1 - curvature.alpha);
  // The schedule's cap is C beta eta (sqrt(d L) + L), and here lipschitz / 2 stands for beta eta.
  return {Events::capped, curvature,
          std::max(1.0, schedule.cap * lipschitz / (2 * curvature.beta * schedule.eta))};
}

Plan plan_thinned(Pilots& pilots, const Thinning& thinning) {
  Ensemble& ensemble = pilots.ensemble;
  const Vector origin = Eigen::VectorXd::Zero(ensemble.dimension());
  Probe reference;
  ensemble.run([&](Chain& chain) -> Task<> {
    chain.state.forget();
    if (chain.index == 0) reference = co_await probe(chain, origin);
  });
  auto bounces = std::make_shared<ThinnedBounces>(thinning, std::move(reference), pilots.options.epsilon);
  auto kernel =
      std::make_shared<PbpsKernel>(PbpsSettings{.remainder = {origin}, .bounces = std::move(bounces)});
  return plan_thinning(pilots, std::move(kernel), std::nullopt, most_transitions_per_draw);
}

}  // namespace

bool needs_curvature(const Options& options) {
  return options.method == Method::sphmc || options.method == Method::published ||
         options.events == Events::bound || options.events == Events::capped;
}

Plan plan_with_curvature(Pilots& pilots, const Matrix& bulk) {
  const Options& options = pilots.options;
  if (options.method != Method::published && options.events == Events::bound) {
    return plan_thinned(pilots, {Events::bound, true_curvature(pilots, bulk)});
  }
  const Curvature curvature = settle_curvature(pilots, bulk);
  if (options.method == Method::sphmc) return plan_sphmc(pilots, curvature);
  if (options.method == Method::published) return plan_published(pilots, curvature);
  return plan_thinned(pilots, capped_thinning(curvature, pilots.ensemble.dimension(), options.epsilon));
}

Plan plan_with_curvature(Pilots& pilots, const Adapted& adapted) {
  return plan_with_curvature(
      pilots, adapted.pilot ? adapted.pilot->evidence.positions : chain_positions(pilots.ensemble));
}

}  // namespace halfturn
