// Minimises (the cost of a kept draw) x (kept draws per effective draw), all from counts.
#include "warmup/economy.hpp"

#include <algorithm>
#include <utility>

namespace halfturn {
namespace {

/// Plans are made for the default run, so that asking for more draws changes none of the first.
constexpr double usual_draws = 4000;
/// Past this many steps the fixed costs are small, and the tuned step is the cheapest.
constexpr int many_steps = 12;

/// What a kept draw costs however it is made, in nanoseconds: its share of warm-up, its summary and its text.
double overhead(const Pilots& pilots) {
  return pilots.ensemble.counts().work / usual_draws + 150 * static_cast<double>(pilots.columns + 10);
}

double time_for(double correlation) { return (1 + correlation) / (1 - correlation); }

/// The transitions per draw that are cheapest per effective draw, given those of one transition.
std::size_t cheapest_thinning(double time, double work, double overhead, std::size_t most) {
  const double correlation = (time - 1) / (time + 1);
  // Tails forget more slowly than neighbouring draws show, the more so the slower those are.
  const auto thinned = [&](std::size_t count) {
    return std::pow(time_for(std::pow(correlation, count)), 1.3);
  };
  const auto price = [&](std::size_t count) {
    return (overhead + static_cast<double>(count) * work) * thinned(count);
  };
  // Kept draws per effective draw. The cheaper a margin of safety, the wider it is.
  const double tolerated_time = 2 + 1.2 * work / (work + overhead);
  std::size_t count = 1;
  while (count < most && (thinned(count) > tolerated_time || price(count + 1) < 0.95 * price(count))) ++count;
  return count;
}

}  // namespace

HmcSettings economical_steps(const Pilots& pilots, const Tuning& tuning, const Pilot& pilot) {
  HmcSettings settings = tuning.hmc();
  if (pilots.options.target_accept || tuning.method != Method::hmc) return settings;
  const double kick = pilots.ensemble.cost(Want::kick);
  const double fixed = overhead(pilots) + pilots.ensemble.cost(Want::value_and_kick) - kick;
  const auto price = [&](int steps) {
    // Rejections go as the square of the step. They gather in the tails, where each does the harm of three.
    const double rejected = (1 - pilot.accept) * std::pow(tuning.angle / steps / pilot.step_size, 2);
    return (fixed + steps * kick) * time_for(std::min(3 * rejected, 0.9));
  };
  const int fewest = settings.steps;
  for (int steps = fewest + 1; steps <= std::min({3 * fewest, many_steps, 1 << tuning.max_depth}); ++steps) {
    if (price(steps) >= price(settings.steps)) continue;
    settings.steps = steps;
    settings.dynamics.step_size = tuning.angle / steps;
  }
  // A posterior that needs several steps has long tails, which a little more than a quarter turn leaves
  // sooner.
  if (settings.steps >= 3) {
    const double longest = 1.1 * tuning.dynamics.step_size;
    settings.dynamics.step_size =
        std::max(settings.dynamics.step_size, std::min(1.9 / settings.steps, longest));
  }
  return settings;
}

std::size_t cheap_pilot_draws(const Pilots& pilots, double work) {
  return static_cast<std::size_t>(std::min(0.035 * usual_draws * (1 + overhead(pilots) / work), 600.0));
}

Plan plan_thinning(Pilots& pilots, std::shared_ptr<const Kernel> kernel, const std::optional<Pilot>& pilot,
                   std::size_t most) {
  const std::size_t length = pilots.length_for(pilot_draws);
  Plan plan{std::move(kernel)};
  if (!pilot && !pilots.can_afford(length)) return plan;
  const auto choose = [&](const Pilot& run, std::size_t apart) {
    const std::size_t count = cheapest_thinning(run.mixing.time(), run.work * static_cast<double>(apart),
                                                overhead(pilots), (most + apart - 1) / apart);
    return std::min(most, apart * count);
  };
  std::size_t& thinning = plan.transitions_per_draw;
  thinning = pilot ? choose(*pilot, 1) : choose(pilots.run(*plan.kernel, length), 1);
  // A long time is measured badly, so it is measured again between the thinned draws.
  for (std::size_t apart = 1; thinning >= std::max<std::size_t>(3, 2 * apart) && thinning < most;) {
    apart = thinning;
    if (!pilots.can_afford(2 * length * apart)) break;
    thinning = choose(pilots.run(*plan.kernel, 2 * length, apart), apart);
  }
  return plan;
}

}  // namespace halfturn
