// Differentiates numerically, with an estimate of the error, so that a mismatch means a wrong gradient.
#include "halfturn/gradient_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "halfturn/error.hpp"
#include "halfturn/random.hpp"

namespace halfturn {
namespace {

constexpr int steps = 14;
constexpr double first_step = 0.1;
constexpr double shrink = 4;
constexpr double error_margin = 10;
constexpr std::size_t attempts_per_point = 100;
constexpr std::size_t lines_shown = 10;

struct Estimate {
  double value = NAN;
  double error = std::numeric_limits<double>::infinity();
};

class Checker {
 public:
  Checker(const Model& model, const GradientCheckOptions& options)
      : evaluator_(model.make_evaluator(serial_executor())), tolerance_(options.tolerance) {
    if (!model.traits().has_value) throw InputError("The model has no log density to check its gradient by.");
    if (!(tolerance_ >= 0)) throw InputError("The tolerance of a gradient check must be 0 or more.");
  }

  /// False, with nothing compared, where the density is not finite.
  bool compare(std::vector<double> x) {
    std::vector<double> gradient(x.size());
    if (!std::isfinite(log_density(x, gradient))) return false;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const Estimate slope = differentiate(x, i);
      const double allowed = tolerance_ * std::abs(slope.value) + error_margin * slope.error;
      ++result_.compared;
      if (std::abs(gradient[i] - slope.value) <= allowed) continue;
      result_.mismatches.push_back({i, x[i], gradient[i], slope.value});
    }
    return true;
  }

  GradientCheck result() const {
    if (result_.compared > 0) return result_;
    const std::string reason = evaluator_->last_rejection();
    throw InputError(
        fmt::format("The log density is not finite where the gradient was to be checked{}. Pass "
                    "check_gradient_at() a point inside the support.",
                    reason.empty() ? "" : " (" + reason + ")"));
  }

 private:
  double log_density(std::span<const double> x, std::span<double> gradient = {}) {
    double value = NAN;
    evaluator_->evaluate({.size = 1, .positions = x, .log_densities = {&value, 1}, .gradients = gradient});
    return value;
  }

  /// A central difference, and what rounding the densities alone may add to it.
  Estimate difference(std::vector<double>& x, std::size_t i, double step) {
    const double centre = x[i];
    x[i] = centre + step;
    const double above = log_density(x);
    x[i] = centre - step;
    const double below = log_density(x);
    x[i] = centre;
    const double width = (centre + step) - (centre - step);
    const double size = 1 + std::abs(above) + std::abs(below);
    return {(above - below) / width, std::numeric_limits<double>::epsilon() * size / width};
  }

  /// The coordinate's scale is unknown, so steps of all sizes are tried. Each pair is extrapolated
  /// (Richardson), and the result that agrees best with the one before it wins.
  Estimate differentiate(std::vector<double>& x, std::size_t i) {
    Estimate best;
    double coarser = NAN;
    double previous = NAN;
    double step = first_step * std::max(1.0, std::abs(x[i]));
    for (int trial = 0; trial < steps; ++trial, step /= shrink) {
      const Estimate plain = difference(x, i, step);
      const double value =
          plain.value + (plain.value - std::exchange(coarser, plain.value)) / (shrink * shrink - 1);
      const double error = std::abs(value - std::exchange(previous, value)) + plain.error;
      if (error < best.error) best = {value, error};
    }
    return best;
  }

  std::unique_ptr<Evaluator> evaluator_;
  double tolerance_;
  GradientCheck result_;
};

}  // namespace

std::string GradientCheck::message() const {
  if (passed()) return fmt::format("All {} derivatives agree with finite differences.", compared);
  std::string text =
      fmt::format("{} of {} derivatives disagree with finite differences:", mismatches.size(), compared);
  for (const GradientMismatch& each : std::span(mismatches).first(std::min(lines_shown, mismatches.size()))) {
    text += fmt::format("\n  at x[{}] = {:.6g} the model gives {:.9g}, and differences give {:.9g}",
                        each.coordinate, each.position, each.gradient, each.difference);
  }
  return text;
}

GradientCheck check_gradient(const Model& model, const GradientCheckOptions& options) {
  if (options.points == 0) throw InputError("A gradient check needs 1 or more points.");
  Checker checker(model, options);
  Random random(options.seed);
  std::vector<double> x(model.dimension());
  std::size_t checked = 0;
  for (std::size_t attempt = 0; checked < options.points && attempt / attempts_per_point <= checked;
       ++attempt) {
    for (double& coordinate : x) coordinate = random.uniform(-options.radius, options.radius);
    checked += checker.compare(x);
  }
  return checker.result();
}

GradientCheck check_gradient_at(const Model& model, std::span<const double> position,
                                const GradientCheckOptions& options) {
  if (position.size() != model.dimension()) {
    throw InputError(fmt::format("The point has {} coordinates, but the model has {}.", position.size(),
                                 model.dimension()));
  }
  Checker checker(model, options);
  checker.compare({position.begin(), position.end()});
  return checker.result();
}

}  // namespace halfturn
