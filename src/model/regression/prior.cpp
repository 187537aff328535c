// Reads, prints and evaluates priors.
#include "model/regression/prior.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/names.hpp"
#include "base/text.hpp"
#include "halfturn/error.hpp"

namespace halfturn::regression {
namespace {

/// The distributions, and then a spelling of normal(0, scale).
constexpr std::array<std::string_view, 7> names{
    "normal", "student_t", "cauchy", "exponential", "gamma", "inv_sqrt_exponential", "half_normal"};
constexpr std::array<std::string_view, 7> arguments{"location, scale",
                                                    "degrees of freedom, location, scale",
                                                    "location, scale",
                                                    "rate",
                                                    "shape, rate",
                                                    "rate",
                                                    "scale"};
constexpr std::size_t half_normal = 6;

/// Returns nothing unless the text is finite numbers between commas.
std::vector<double> parse_numbers(std::string_view text) {
  std::vector<double> numbers;
  for (const char* next = text.data();; ++next) {
    const auto [stop, error] = std::from_chars(next, text.data() + text.size(), numbers.emplace_back());
    if (error != std::errc{} || !std::isfinite(numbers.back())) return {};
    if (stop == text.data() + text.size()) return numbers;
    if (*stop != ',') return {};
    next = stop;
  }
}

Prior from_numbers(std::size_t name, const std::vector<double>& x) {
  if (name == half_normal) return {.scale = x[0]};
  const auto distribution = static_cast<Distribution>(name);
  if (distribution == Distribution::student_t) return {distribution, x[1], x[2], x[0]};
  if (distribution == Distribution::exponential) return {distribution, 0, 1 / x[0]};
  if (distribution == Distribution::gamma) return {distribution, 0, 1 / x[1], x[0]};
  if (distribution == Distribution::inv_sqrt_exponential) return {distribution, 0, x[0] * std::abs(x[0])};
  return {distribution, x[0], x[1]};
}

}  // namespace

Prior parse_prior(std::string_view text, bool positive) {
  std::string compact(text);
  std::erase(compact, ' ');
  const std::size_t open = compact.find('(');
  if (open == std::string::npos || compact.back() != ')') {
    throw InputError(fmt::format("The prior '{}' is not understood. Write it like normal(0, 1).", text));
  }
  std::replace(compact.begin(), compact.begin() + open, '-', '_');
  const auto name = parse_name<std::size_t>(compact.substr(0, open), names, "prior");
  std::vector<double> numbers = parse_numbers(compact.substr(open + 1, compact.size() - open - 2));
  if (name == half_normal && numbers.size() == 2 && numbers[0] == 0) numbers.erase(numbers.begin());
  if (numbers.size() != 1 + std::ranges::count(arguments[name], ',')) {
    throw InputError(
        fmt::format("The prior '{}' needs numbers, as in {}({}).", text, names[name], arguments[name]));
  }
  const Prior prior = from_numbers(name, numbers);
  if (!(prior.scale > 0 && std::isfinite(prior.scale) && prior.shape > 0)) {
    throw InputError(fmt::format("In the prior '{}', every number but the location must be positive: {}({}).",
                                 text, names[name], arguments[name]));
  }
  if (!positive && (prior.needs_positive() || name == half_normal)) {
    throw InputError(fmt::format(
        "The prior '{}' is for positive parameters. Give a coefficient a normal, student_t or cauchy prior.",
        text));
  }
  return prior;
}

double parse_lkj(std::string_view text) {
  std::string compact = lower_case(text);
  std::erase(compact, ' ');
  const bool named = compact.starts_with("lkj(") && compact.ends_with(')');
  const auto numbers = named ? parse_numbers(compact.substr(4, compact.size() - 5)) : std::vector<double>{};
  if (numbers.size() == 1 && numbers[0] > 0) return numbers[0];
  throw InputError(fmt::format(
      "The prior '{}' is not one for correlations. Write it like lkj(2), with a positive number.", text));
}

std::string Prior::text() const {
  const std::string_view name = names[static_cast<std::size_t>(distribution)];
  if (distribution == Distribution::exponential) return fmt::format("{}({:.4g})", name, 1 / scale);
  if (distribution == Distribution::gamma) return fmt::format("{}({:.4g}, {:.4g})", name, shape, 1 / scale);
  if (distribution == Distribution::inv_sqrt_exponential)
    return fmt::format("{}({:.4g})", name, std::sqrt(scale));
  if (distribution == Distribution::student_t)
    return fmt::format("{}({:.4g}, {:.4g}, {:.4g})", name, shape, location, scale);
  return fmt::format("{}({:.4g}, {:.4g})", name, location, scale);
}

Slope<> Prior::log_density(double x) const {
  const double z = (x - location) / scale;
  if (is_normal()) return {-z * z / 2, -z / scale};
  if (distribution == Distribution::exponential) return {-z, -1 / scale};
  if (distribution == Distribution::gamma)
    return {(shape - 1) * std::log(z) - z, (shape - 1) / x - 1 / scale};
  if (distribution == Distribution::inv_sqrt_exponential)
    return {-1.5 * std::log(z) - 1 / std::sqrt(z), (0.5 / std::sqrt(z) - 1.5) / x};
  return {-(shape + 1) / 2 * std::log1p(z * z / shape), -(shape + 1) * z / (shape + z * z) / scale};
}

Slope<> Prior::log_density_of_log(double log_x) const {
  const double x = std::exp(log_x);
  const Slope<> density = log_density(x);
  return {density.value + log_x, density.derivative * x + 1};
}

double Prior::get_mode_of_log() const {
  if (needs_positive()) return std::log(shape * scale);
  const double sum = std::hypot(location, 2 * scale) + std::abs(location);
  return std::log(location >= 0 ? sum / 2 : 2 * scale * scale / sum);
}

double Prior::curvature(double x) const {
  if (is_normal()) return 1 / (scale * scale);
  const double square = std::pow((x - location) / scale, 2);
  return (shape + 1) * (shape - square) / std::pow((shape + square) * scale, 2);
}

double Prior::least_curvature() const { return curvature(location + scale * std::sqrt(3 * shape)); }

JointPrior::JointPrior(std::vector<Prior> coefficients, std::vector<Prior> scales)
    : coefficients_(std::move(coefficients)), scales_(std::move(scales)) {
  for (const Prior& prior : coefficients_) {
    if (!prior.is_normal()) others_.push_back(locations_.size());
    locations_.push_back(prior.location);
    precisions_.push_back(prior.is_normal() ? prior.curvature(0) : 0);
  }
}

/// Returns the log density. The gradient may be null.
double JointPrior::add_gradient(const double* position, double* gradient) const {
  double value = 0;
  const auto add = [&](std::size_t j, Slope<> term) {
    value += term.value;
    if (gradient != nullptr) gradient[j] += term.derivative;
  };
  const std::size_t count = coefficients_.size();
  for (std::size_t j = 0; j < count; ++j) {
    const double pull = precisions_[j] * (locations_[j] - position[j]);
    add(j, {pull * (position[j] - locations_[j]) / 2, pull});
  }
  for (const std::size_t j : others_) add(j, coefficients_[j].log_density(position[j]));
  for (std::size_t k = 0; k < scales_.size(); ++k)
    add(count + k, scales_[k].log_density_of_log(position[count + k]));
  return value;
}

void JointPrior::add_to(const Batch& batch) const {
  const std::size_t dimension = coefficients_.size() + scales_.size();
  for (std::size_t i = 0; i < batch.size; ++i) {
    double* gradient = batch.gradients.empty() ? nullptr : &batch.gradients[i * dimension];
    const double value = add_gradient(&batch.positions[i * dimension], gradient);
    if (!batch.log_densities.empty()) batch.log_densities[i] += value;
  }
}

}  // namespace halfturn::regression
