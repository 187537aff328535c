// The thresholds and the wording of the warnings.
#include "analysis/warnings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/text.hpp"

namespace halfturn::analysis {
namespace {

constexpr double bfmi_limit = 0.3;
constexpr std::size_t most_names = 3;
/// In shorter chains Geyer's rule has no lag to look at, and claims the largest ESS there is.
constexpr std::size_t fewest_useful_draws = 10;

using Indices = std::vector<std::size_t>;

std::string list(const Indices& indices, const std::function<std::string(std::size_t)>& name) {
  return listed(indices.size(), most_names, [&](std::size_t k) { return name(indices[k]); });
}

std::string list_chains(const Indices& chains) {
  return (chains.size() == 1 ? "chain " : "chains ") +
         list(chains, [](std::size_t chain) { return std::to_string(chain + 1); });
}

/// Each check returns its warning, or nothing.
struct Checks {
  const Fit& fit;
  const Summary& summary;

  std::string name(std::size_t column) const { return display_name(fit.draws.columns()[column]); }
  std::size_t kept() const { return fit.draws.chains() * fit.draws.length(); }

  /// The columns whose excess is positive, worst first.
  Indices worst(const std::function<double(const ColumnSummary&)>& excess) const {
    Indices found;
    for (std::size_t column = 0; column < summary.columns.size(); ++column) {
      if (excess(summary.columns[column]) > 0) found.push_back(column);
    }
    std::ranges::stable_sort(found, std::greater(),
                             [&](std::size_t k) { return excess(summary.columns[k]); });
    return found;
  }

  Indices undefined(Undefined reason) const {
    return worst([reason](const ColumnSummary& column) { return column.undefined == reason ? 1 : 0; });
  }

  std::string approximate() const {
    if (fit.run.exact) return {};
    std::map<std::string, double> events = fit.run.counts;
    // A record leaves out what never happened, but for these two that is worth saying.
    if (fit.run.method != Method::automatic) events.insert({{"caps", 0}, {"clips", 0}});
    std::vector<std::string> counts;
    counts.reserve(events.size());
    for (const auto& [event, count] : events) counts.push_back(fmt::format("{}: {:.0f}", event, count));
    return fmt::format(
        "These draws are approximate{}: more draws do not shrink their bias, and R-hat and ESS do not show "
        "it. For exact draws, use the default --method and --events.",
        counts.empty() ? "" : fmt::format(" ({})", fmt::join(counts, ", ")));
  }

  std::string incomplete() const {
    if (fit.run.complete) return {};
    return fmt::format(
        "The run is incomplete: it stopped after {} draws in each chain. If it has an output folder, "
        "'halfturn resume' finishes it.",
        fit.draws.length());
  }

  std::string too_short() const {
    if (fit.draws.length() >= fewest_useful_draws) return {};
    return fmt::format("Chains of fewer than {} draws are too short to judge. Raise --draws.",
                       fewest_useful_draws);
  }

  std::string divergences() const {
    if (summary.divergences == 0) return {};
    return fmt::format(
        "{} of {} transitions diverged, so the draws may miss part of the posterior. Raise --target-accept, "
        "to 0.95 or more; if divergences remain, reparameterise the model or tighten its priors.",
        summary.divergences, summary.transitions.value_or(kept() * fit.run.transitions_per_draw));
  }

  std::string stuck() const {
    const std::string remedy = "Do not trust these draws. Try other starts with --init, or raise --warmup.";
    if (!summary.stuck_chains.empty()) {
      return fmt::format("The sampler was stuck in {}, which never moved. {}",
                         list_chains(summary.stuck_chains), remedy);
    }
    if (!summary.columns.empty() && undefined(Undefined::constant).size() == summary.columns.size()) {
      return "Every draw is the same, so the chains are stuck and R-hat and ESS are undefined. " + remedy;
    }
    const Indices columns = undefined(Undefined::constant_in_each_chain);
    if (columns.empty()) return {};
    return fmt::format("Each chain is stuck at its own value of {}. {}",
                       list(columns, [this](std::size_t k) { return name(k); }), remedy);
  }

  std::string not_finite() const {
    const Indices columns = undefined(Undefined::not_finite);
    if (columns.empty()) return {};
    return fmt::format(
        "Some draws of {} are NaN or infinite. Look for an overflow or an unset value in the model.",
        list(columns, [this](std::size_t k) { return name(k); }));
  }

  std::string rhat() const {
    const Indices columns = worst([](const ColumnSummary& column) { return column.rhat - rhat_limit; });
    if (columns.empty()) return {};
    // R-hat^2 - 1 is a scaled chi-square by chance alone, so the largest of many grows as the log of their
    // number. A few that pass the limit by no more than that are no evidence.
    const double many = summary.columns.size() / 20.0;
    const bool few = columns.size() <= many;
    if (few && summary.columns[columns[0]].rhat <= rhat_limit + 0.002 * std::log(many)) return {};
    return fmt::format(
        "{} is above {} for {}: the chains disagree, so do not trust these draws. Raise --warmup and "
        "--draws; if it stays high, look for several modes or for parameters that the data do not identify.",
        fit.run.superchains == 0 ? "R-hat" : "Nested R-hat", rhat_limit, list(columns, [this](std::size_t k) {
          return fmt::format("{} ({:.3f})", name(k), summary.columns[k].rhat);
        }));
  }

  std::string ess() const {
    const double limit = ess_limit(fit.draws.chains());
    const Indices columns =
        worst([limit](const ColumnSummary& column) { return limit - smallest_ess(column); });
    if (columns.empty()) return {};
    const auto with_ess = [this](std::size_t k) {
      return fmt::format("{} ({:.0f})", name(k), std::floor(smallest_ess(summary.columns[k])));
    };
    return fmt::format(
        "The effective sample size (ESS) is under {} for {}, too few for reliable estimates. Raise --draws.",
        limit, list(columns, with_ess));
  }

  std::string max_depth() const {
    if (summary.max_depth_hits == 0) return {};
    return fmt::format(
        "{} of {} {} reached the maximum tree depth of {}, which slows mixing but does not bias. Raise "
        "--max-depth, or reparameterise the model.",
        summary.max_depth_hits, summary.transitions.value_or(kept()),
        summary.transitions ? "transitions" : "draws", fit.run.max_depth);
  }

  std::string bfmi() const {
    // The estimate is too noisy in a short chain.
    if (summary.transitions.value_or(kept()) < 100 * fit.draws.chains()) return {};
    Indices chains;
    for (std::size_t chain = 0; chain < summary.bfmi.size(); ++chain) {
      if (summary.bfmi[chain] < bfmi_limit) chains.push_back(chain);
    }
    if (chains.empty()) return {};
    return fmt::format(
        "E-BFMI is under {} in {}: the sampler moves slowly between energy levels and may miss the tails. "
        "Reparameterise the model, with non-centred group effects for instance.",
        bfmi_limit, list_chains(chains));
  }
};

}  // namespace

double smallest_ess(const ColumnSummary& column) { return std::fmin(column.ess_bulk, column.ess_tail); }

std::vector<Message> warnings_for(const Fit& fit, const Summary& summary) {
  std::vector<Message> warnings = fit.model.warnings;
  warnings.insert(warnings.end(), fit.run.warnings.begin(), fit.run.warnings.end());
  const Checks checks{fit, summary};
  for (const Message& warning :
       {Message("approximate", checks.approximate()), Message("incomplete", checks.incomplete()),
        Message("short_chains", checks.too_short()), Message("divergences", checks.divergences()),
        Message("stuck_chains", checks.stuck()), Message("non_finite_draws", checks.not_finite()),
        Message("high_rhat", checks.rhat()), Message("low_ess", checks.ess()),
        Message("max_depth", checks.max_depth()), Message("low_bfmi", checks.bfmi())}) {
    if (!warning.empty()) warnings.push_back(warning);
  }
  return warnings;
}

std::vector<Message> get_diagnostic_notes(const Summary& summary) {
  if (summary.cleared_divergences == 0) return {};
  return {
      Message("cleared_divergences",
              fmt::format("{} of {} transitions diverged at the full step size and were rejected, but did "
                          "not diverge when retried at half of it. The sampler's smaller steps reach those "
                          "regions; a higher --target-accept makes such rejections rarer.",
                          summary.cleared_divergences, summary.transitions.value_or(0)))};
}

}  // namespace halfturn::analysis
