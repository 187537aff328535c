// Wasserstein errors of the approximate samplers, and what it costs to keep them small.
#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <utility>

#include "halfturn/papers.hpp"
#include "kernel/papers/schedules.hpp"
#include "studies.hpp"

namespace halfturn::scaling {
namespace {

struct Estimate {
  double value = 0;
  double standard_error = 0;
};

/// W2 between `truth` and the coordinates of `count` calls of `next`, times sqrt(d): for product laws, the
/// distance in all d dimensions. The scatter among consecutive groups takes the sampling noise out.
Estimate distance(const Histogram& truth, std::size_t count, const std::function<const Vector&()>& next) {
  constexpr Index groups = 10;
  constexpr Index levels = 200;
  const Vector exact = truth.quantiles(levels);
  const std::size_t each = count / groups;
  Matrix errors(levels, groups);
  for (auto column : errors.colwise()) {
    Histogram seen;
    for (std::size_t k = 0; k < each; ++k) seen.add(next().span());
    const double dimension = seen.masses.sum() / each;
    column = std::sqrt(dimension / levels) * (seen.quantiles(levels) - exact);
  }
  const Vector mean = errors.rowwise().mean();
  errors.colwise() -= mean;
  constexpr double pairs = groups * (groups - 1);
  return {std::sqrt(std::max(0.0, mean.squaredNorm() - errors.squaredNorm() / pairs)),
          std::sqrt((errors.transpose() * mean.normalized()).squaredNorm() / pairs)};
}

Vector smoothed_draw(const Target& target, double step, Random& random) {
  return target.draw(random) + step * standard_normal(target.dimension(), random);
}

/// How far the phases' stationary law is from the smoothed target.
double phase_bias(const Target& target, papers::Problem problem, double step) {
  constexpr double total_time = 2500;
  const PicardSchedule schedule = picard_schedule_for_step(step, target.dimension(), 2);
  Random random(2);
  Vector x = smoothed_draw(target, step, random);
  Vector momentum = standard_normal(x.size(), random);
  // Small problems are cheap, so they get more time.
  const double time = total_time * std::sqrt(std::max(1.0, 4096.0 / target.dimension()));
  const auto count = static_cast<std::size_t>(time / (schedule.phases * step));
  return distance(target.law().smoothed(schedule.smoothing), count,
                  [&] -> const Vector& {
                    ++problem.seed;
                    papers::picard_phases(problem, schedule, x.span(), momentum.span());
                    return x;
                  })
      .value;
}

/// The step whose bias is `goal`. The law bias ~ step^3 only bridges the last 12% from a measured step.
double find_step(const Target& target, const papers::Problem& problem, double goal) {
  constexpr double largest = 0.9;
  double step = std::min(largest, 2 * std::cbrt(goal / std::sqrt(target.dimension())));
  for (int round = 0; round < 8; ++round) {
    const double factor = std::clamp(std::cbrt(goal / phase_bias(target, problem, step)), 0.7, 1.4);
    const double last = std::exchange(step, std::min(largest, step * factor));
    if (std::abs(std::log(step / last)) < 0.12) return step;
  }
  throw std::runtime_error("The search for a step did not settle.");
}

/// Runs phases from the mode until they are within `goal` of a copy that started at the smoothed target and
/// shares their random numbers. That distance bounds what is left of the start in W2. Returns the gradients.
double forget_start(const Target& target, papers::Problem problem, double step, double goal, Vector& x) {
  const PicardSchedule schedule = picard_schedule_for_step(step, target.dimension(), step);
  Random random(problem.seed);
  x = target.mode();
  Vector copy = smoothed_draw(target, step, random);
  Vector momentum = standard_normal(x.size(), random);
  Vector copy_momentum = momentum;
  double gradients = 0;
  while ((x - copy).norm() > goal) {
    problem.seed = random.bits();
    gradients += papers::picard_phases(problem, schedule, x.span(), momentum.span()).gradients;
    papers::picard_phases(problem, schedule, copy.span(), copy_momentum.span());
  }
  return gradients;
}

void measure_picard_error(const Target& target, papers::Problem problem, double epsilon) {
  const auto draws = static_cast<std::size_t>(std::max(400.0, 10 / (epsilon * epsilon)));
  Vector x;
  papers::Tally tally;
  const Estimate error = distance(target.law(), draws, [&] -> const Vector& {
    ++problem.seed;
    x = target.mode();
    tally = papers::smoothed_picard_hmc(problem, epsilon, x.span());
    return x;
  });
  const double unit = std::sqrt(problem.curvature.alpha);
  print_row({{"error", unit * error.value},
             {"standard_error", unit * error.standard_error},
             {"gradients", tally.gradients}});
}

/// A run of the chain differs from the ideal one only if it clips or caps, so the mean number of those in the
/// steps of one draw bounds its bias in total variation.
void measure_chain_error(const Target& target, papers::Problem problem, double epsilon) {
  constexpr std::size_t steps = 300000;
  const ChainSchedule schedule = chain_schedule(problem.curvature, target.dimension(), epsilon);
  const std::size_t stride = 5 * schedule.relaxation;
  Random random(3);
  Vector x = target.draw(random);
  double faults = 0;
  double gradients = 0;
  double draws = 0;
  const Estimate error = distance(target.law(), steps / stride, [&] -> const Vector& {
    ++problem.seed;
    const papers::Tally tally = papers::proximal_bps(problem, schedule, stride, x.span());
    faults += tally.clips + tally.caps;
    gradients += tally.gradients;
    draws += static_cast<double>(stride) / schedule.burn_in;
    return x;
  });
  const double unit = std::sqrt(problem.curvature.alpha);
  print_row({{"error", unit * error.value},
             {"standard_error", unit * error.standard_error},
             {"gradients", gradients / draws},
             {"faults", faults},
             {"draws", draws}});
}

}  // namespace

void measure_picard_cost(const Target& target, double epsilon) {
  const Density model = target.model();
  papers::Problem problem{model, target.curvature()};
  // Half of the error goes to the step, and half to the start.
  const double goal = epsilon / std::sqrt(problem.curvature.alpha) / 2;
  const double step = find_step(target, problem, goal);
  const double repeats = std::ceil(2048.0 / target.dimension());
  double phases = 0;
  double oracle = 0;
  Vector x;
  for (problem.seed = 0; problem.seed < repeats; ++problem.seed) {
    phases += forget_start(target, problem, step, goal, x) / repeats;
    oracle +=
        papers::recursive_rgo(problem, Tilt{}.observe(x.span(), step * step), epsilon, x.span()).gradients /
        repeats;
  }
  x = target.mode();
  print_row({{"step", step},
             {"phases", phases},
             {"gradients", phases + oracle},
             {"scheduled", papers::smoothed_picard_hmc(problem, epsilon, x.span()).gradients}});
}

void measure_error(const Target& target, Method method, double epsilon) {
  const Density model = target.model();
  (method == Method::sphmc ? measure_picard_error : measure_chain_error)(target, {model, target.curvature()},
                                                                         epsilon);
}

}  // namespace halfturn::scaling
