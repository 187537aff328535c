// Turns the counts of clips, caps and violations into warnings.
#include "kernel/papers/review.hpp"

#include <fmt/format.h>

namespace halfturn {

void describe_curvature(const Curvature& curvature, RunRecord& record) {
  record.settings["alpha"] = curvature.alpha;
  record.settings["beta"] = curvature.beta;
}

void describe_approximation(double epsilon, RunRecord& record) {
  record.exact = false;
  record.has_log_density = false;
  record.settings["epsilon"] = epsilon;
  for (const char* name : {"clips", "caps", "violations"}) record.counts.try_emplace(name, 0);
}

void review_approximation(double epsilon, RunRecord& record) {
  const auto count = [&](const char* name) {
    const auto found = record.counts.find(name);
    return found == record.counts.end() ? 0.0 : found->second;
  };
  // Clipping a share of the estimates, or capping a share of the rates, weakens by about that share the
  // correction that they make.
  const auto warn_above_epsilon = [&](double part, double whole, const char* what) {
    if (part <= epsilon * whole) return;
    record.warnings.emplace_back(
        "approximation_error",
        fmt::format("{:.0f} of {:.0f} {}, too many for epsilon = {:g}, so the draws may be biased by more "
                    "than that. Give a larger 'beta' or a smaller 'alpha', or use an exact method.",
                    part, whole, what, epsilon));
  };
  warn_above_epsilon(count("clips"), count("estimates"), "estimates of FORS were clipped");
  warn_above_epsilon(count("caps"), count("candidates"),
                     "bounce rates passed their cap (a thinning ratio above 1)");
  warn_above_epsilon(count("violations"), record.gradients.sampling,
                     "gradients contradicted the estimated curvature bounds");
  if (count("concavities") > 0) {
    record.warnings.emplace_back(
        "not_log_concave",
        fmt::format("Minus the log density is not convex: its curvature was negative at {:.0f} points. This "
                    "method's accuracy rests on convexity, so check the draws against an exact method's.",
                    count("concavities")));
  }
}

}  // namespace halfturn
