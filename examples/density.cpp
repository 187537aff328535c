// Samples a density of your own: here a banana, with x ~ normal(0, 1) and y ~ normal(x^2 / 2, 1).
#include <halfturn/halfturn.hpp>
#include <iostream>

int main() {  // NOLINT(bugprone-exception-escape)
  const halfturn::Density banana(2, [](std::span<const double> x, std::span<double> gradient) {
    const double residual = x[1] - x[0] * x[0] / 2;
    gradient[0] = -x[0] + residual * x[0];
    gradient[1] = -residual;
    return -(x[0] * x[0] + residual * residual) / 2;
  });
  const halfturn::Fit fit = halfturn::sample(banana, {.seed = 1});
  std::cout << halfturn::to_text(fit, halfturn::summarize(fit));
}
