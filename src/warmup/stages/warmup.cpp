// The stages of warm-up, in order.
#include "warmup/stages/warmup.hpp"

#include "warmup/choice.hpp"
#include "warmup/papers/plans.hpp"
#include "warmup/papers/score.hpp"
#include "warmup/papers/starts.hpp"
#include "warmup/sketching.hpp"
#include "warmup/stages/rows.hpp"
#include "warmup/starts.hpp"
#include "warmup/superchains.hpp"

namespace halfturn {
namespace {

Plan make_plan(Pilots& pilots, const std::function<void()>& started) {
  const Options& options = pilots.options;
  require_suitable_method(pilots.ensemble.model(), options);
  const Vector middle = find_starts(pilots.ensemble, options);
  started();
  if (std::optional<Plan> plan = plan_rows(pilots)) return *std::move(plan);
  const FirstGuess guess = guess_reference(pilots.ensemble, middle, options, pilots.record);
  form_superchains(pilots);
  if (!pilots.ensemble.model().traits().has_value)
    return plan_with_curvature(pilots, adapt_without_values(pilots));
  start_chains(pilots, guess);
  Adapted adapted = adapt(pilots, guess);
  if (needs_curvature(options)) return plan_with_curvature(pilots, adapted);
  if (options.method == Method::pbps || options.events != Events::automatic)
    return plan_adjusted(pilots, adapted);
  std::optional<Archive> sketch = sketch_kicks(pilots, adapted);
  Plan plan = plan_hamiltonian(pilots, std::move(adapted), options.method);
  plan.sketch = std::move(sketch);
  return plan;
}

}  // namespace

Plan warm_up(Ensemble& ensemble, const Options& options, RunRecord& record, Progress* progress,
             const std::function<void()>& started) {
  Pilots pilots(ensemble, options, record, progress);
  Plan plan = make_plan(pilots, started);
  // Independent draws have nothing to burn in.
  if (options.method != Method::sphmc && options.warmup && *options.warmup > pilots.used())
    pilots.burn(*plan.kernel, *options.warmup - pilots.used());
  return plan;
}

}  // namespace halfturn
