// Chebyshev-Lobatto nodes, and the integrals of their Lagrange basis.
#include <cmath>
#include <numbers>

#include "halfturn/error.hpp"
#include "halfturn/schedules.hpp"

namespace halfturn {
namespace {

/// On [0, 1].
std::vector<double> lobatto_nodes(std::size_t count) {
  std::vector<double> nodes(count);
  for (std::size_t j = 0; j < count; ++j) nodes[j] = (1 - std::cos(std::numbers::pi * j / (count - 1))) / 2;
  return nodes;
}

/// Clenshaw and Curtis's closed form for the integrals of the basis over [0, 1].
std::vector<double> lobatto_weights(std::size_t count) {
  const std::size_t cells = count - 1;
  std::vector<double> weights(count);
  for (std::size_t j = 0; j < count; ++j) {
    double sum = 1;
    for (std::size_t k = 2; k <= cells; k += 2) {
      sum -= (k == cells ? 1 : 2) * std::cos(std::numbers::pi * k * j / cells) / (k * k - 1);
    }
    weights[j] = sum / cells * (j == 0 || j == cells ? 0.5 : 1);
  }
  return weights;
}

double lagrange_basis(const std::vector<double>& nodes, std::size_t j, double t) {
  double value = 1;
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    if (k != j) value *= (t - nodes[k]) / (nodes[j] - nodes[k]);
  }
  return value;
}

}  // namespace

Quadrature chebyshev_lobatto(std::size_t count, double step) {
  if (count < 2 || count > 64 || !(step >= 0 && std::isfinite(step))) {
    throw InputError("A Chebyshev-Lobatto rule needs 2 to 64 nodes and a finite step of at least 0.");
  }
  const std::vector<double> nodes = lobatto_nodes(count);
  Quadrature rule{.step = step, .nodes = nodes, .momentum_weights = lobatto_weights(count)};
  // The integrand (t_i - t) l_j(t) has degree J, so a rule with one more node is exact for it.
  const std::vector<double> fine_nodes = lobatto_nodes(count + 1);
  const std::vector<double> fine_weights = lobatto_weights(count + 1);
  for (const double end : nodes) {
    for (std::size_t j = 0; j < count; ++j) {
      double sum = 0;
      for (std::size_t k = 0; k <= count; ++k) {
        sum += fine_weights[k] * (1 - fine_nodes[k]) * lagrange_basis(nodes, j, end * fine_nodes[k]);
      }
      rule.layer_weights.push_back(step * step * end * end * sum);
    }
  }
  rule.position_weights.assign(rule.layer_weights.end() - count, rule.layer_weights.end());
  for (double& node : rule.nodes) node *= step;
  for (double& weight : rule.momentum_weights) weight *= step;
  return rule;
}

}  // namespace halfturn
