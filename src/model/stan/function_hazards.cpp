// Lists functions by the faults that stanli's changelog records.
#include "model/stan/function_hazards.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace halfturn::stan {
namespace {

bool contains_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return name.find(part) != name.npos; });
}

bool is_always_hazardous(std::string_view name, StanliSeries series) {
  if (name == "target" || name == "fatal_error" || name.ends_with("constrain") ||
      name.ends_with("_jacobian") || contains_any(name, {"multi_gp", "eigenvectors", "complex"}))
    return true;
  return series == StanliSeries::rewritten &&
         contains_any(name, {"cumulative_sum", "categorical_logit_glm", "exp_mod_normal", "frechet", "lkj_",
                             "loglogistic", "pareto", "weibull", "wishart"});
}

/// stanli 0.24 broadcasts a container of one element, where Stan requires equal sizes.
bool has_broadcast_argument(std::string_view name, std::span<const Extents> arguments) {
  constexpr std::size_t glm_coefficients = 3;
  const bool is_glm = contains_any(name, {"_glm_"});
  bool has_single = false;
  bool has_other = false;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Extents& extents = arguments[index];
    if (!extents || extents->size() != 1 || (is_glm && index == glm_coefficients)) continue;
    (extents->front() == 1 ? has_single : has_other) = true;
  }
  return has_single && has_other;
}

bool is_empty(const Extents& extents) { return extents && std::ranges::count(*extents, Extent(0)) > 0; }

}  // namespace

std::optional<std::string> find_function_hazard(const std::string& name, std::span<const Extents> arguments,
                                                StanliSeries series) {
  if (is_always_hazardous(name, series)) return "a call of " + name;
  if ((name.starts_with("gp_") || name == "cov_exp_quad") && arguments.size() > 1 &&
      !std::ranges::all_of(arguments.subspan(1), is_scalar))
    return name + " with an array of length scales or a second set of points";
  if (name == "student_t_lccdf" && !std::ranges::all_of(arguments, is_scalar))
    return name + " of a container";
  const bool is_random = name.ends_with("_rng");
  if ((is_probability_function(name) || is_random) && has_broadcast_argument(name, arguments))
    return "a distribution whose container arguments have 1 element and another size";
  if ((is_random || name == "mean" || name == "sd" || name == "variance" || name == "dims") &&
      std::ranges::any_of(arguments, is_empty))
    return name + " of an empty container";
  return std::nullopt;
}

}  // namespace halfturn::stan
