// Gamma draws by rejection, and counts that are first made small by gamma and beta draws.
#include "base/variates.hpp"

#include <algorithm>
#include <cmath>

namespace halfturn {
namespace {

/// Up to this mean, a count is found by walking up its distribution function.
constexpr double small_mean = 32;

/// `ratio(k)` is P(k + 1) / P(k).
template <class Ratio>
double invert(Random& random, double probability_of_zero, Ratio ratio) {
  double count = 0;
  double probability = probability_of_zero;
  double left = random.uniform() - probability;
  while (left > 0) {
    probability *= ratio(count);
    if (!(probability > 1e-20)) break;  // Rounding has left the total short of 1.
    ++count;
    left -= probability;
  }
  return count;
}

}  // namespace

/// Marsaglia and Tsang (2000).
double draw_gamma(Random& random, double shape) {
  if (!std::isfinite(shape)) return shape;
  if (shape < 1) {
    const double larger = draw_gamma(random, std::max(shape, 0.0) + 1);
    return larger * std::exp(-random.exponential() / shape);
  }
  const double d = shape - 1.0 / 3;
  const double c = 1 / std::sqrt(9 * d);
  while (true) {
    const double z = random.normal();
    const double root = 1 + c * z;
    if (root <= 0) continue;
    const double v = root * root * root;
    const double u = random.uniform();
    if (u < 1 - 0.0331 * z * z * z * z || std::log(u) < z * z / 2 + d * (1 - v + std::log(v))) return d * v;
  }
}

double draw_beta(Random& random, double first, double second) {
  const double part = draw_gamma(random, first);
  return part / (part + draw_gamma(random, second));
}

double draw_student_t(Random& random, double degrees) {
  const double z = random.normal();
  return z * std::sqrt(degrees / 2 / draw_gamma(random, degrees / 2));
}

/// The k-th event of a Poisson process comes at a gamma time, and the earlier ones are uniform before it.
double draw_poisson(Random& random, double mean) {
  if (!(mean < 1e30)) return mean;  // Its sd is below its rounding.
  double count = 0;
  while (mean > small_mean) {
    const double events = std::floor(mean - 1.5 * std::sqrt(mean));
    const double time = draw_gamma(random, events);
    if (time >= mean) return count + draw_binomial(random, events - 1, mean / time);
    count += events;
    mean -= time;
  }
  return count + invert(random, std::exp(-mean), [=](double k) { return mean / (k + 1); });
}

/// The k-th smallest of n uniform numbers has a beta law, and the others are uniform on each side of it.
double draw_binomial(Random& random, double trials, double probability) {
  if (std::isnan(probability)) return probability;
  if (trials == 1) return random.uniform() < probability ? 1 : 0;
  if (probability > 0.5) return trials - draw_binomial(random, trials, 1 - probability);
  if (trials * probability <= small_mean) {
    const double odds = probability / (1 - probability);
    return invert(random, std::exp(trials * std::log1p(-probability)),
                  [=](double k) { return odds * (trials - k) / (k + 1); });
  }
  const double rank = std::floor(trials * probability);
  const double pivot = draw_beta(random, rank, trials + 1 - rank);
  if (pivot >= probability) return draw_binomial(random, rank - 1, probability / pivot);
  return rank + draw_binomial(random, trials - rank, (probability - pivot) / (1 - pivot));
}

}  // namespace halfturn
