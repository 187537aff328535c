// Evaluates probes at several distances from the origin.
#include "model/stan/probes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "halfturn/random.hpp"
#include "model/stan/generator.hpp"

namespace halfturn::stan {
namespace {

constexpr std::array radii = {0.5, 2.0, 0.1, 1.0};
constexpr int max_probe_count = 24;
constexpr int required_probe_count = 3;
constexpr double tolerance = 1e-10;

/// Each is empty if the probe was rejected.
struct Results {
  std::vector<double> log_density, gradient, row;
};

Results evaluate_probe(const Bridge& bridge, std::span<const double> x, std::size_t column_count) {
  Results results{{NAN}, std::vector<double>(x.size()), std::vector<double>(column_count)};
  if (bridge.gradient(x, results.log_density[0], results.gradient) || !std::isfinite(results.log_density[0]))
    return {};
  Generator generator(bridge.get_library());
  if (bridge.constrain(x, Through::generated_quantities, results.row, generator.seed(0))) results.row.clear();
  return results;
}

/// `scale` is the size of the terms that may have cancelled.
bool are_close(std::span<const double> first, std::span<const double> second, double scale) {
  return std::ranges::equal(first, second, [scale](double a, double b) {
    return a == b || (std::isnan(a) && std::isnan(b)) ||
           std::abs(a - b) <= tolerance * (scale + std::min(std::abs(a), std::abs(b)));
  });
}

}  // namespace

bool agree_at_probes(const Bridge& candidate, const Bridge& reference) {
  const std::size_t column_count = reference.columns(Through::generated_quantities).size();
  if (candidate.columns(Through::generated_quantities).size() != column_count) return false;
  Random random;
  std::vector<double> x(reference.dimension());
  int accepted_count = 0;
  for (int probe = 0; probe < max_probe_count && accepted_count < required_probe_count; ++probe) {
    const double radius = radii[probe % radii.size()];
    for (double& coordinate : x) coordinate = random.uniform(-radius, radius);
    const Results actual = evaluate_probe(candidate, x, column_count);
    const Results expected = evaluate_probe(reference, x, column_count);
    double gradient_scale = 1;
    for (const double slope : expected.gradient) gradient_scale = std::fmax(gradient_scale, std::abs(slope));
    if (!are_close(actual.log_density, expected.log_density, 1) ||
        !are_close(actual.gradient, expected.gradient, gradient_scale) ||
        !are_close(actual.row, expected.row, 1))
      return false;
    accepted_count += !expected.log_density.empty();
  }
  return accepted_count > 0;
}

}  // namespace halfturn::stan
