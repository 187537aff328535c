// Prints a fit for people: the model, how it was sampled, and the summary table.
#include "io/summary_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/warnings.hpp"
#include "base/text.hpp"
#include "halfturn/prior_predictive.hpp"
#include "halfturn/summary.hpp"
#include "io/text.hpp"
#include "model/column_names.hpp"

namespace halfturn {
namespace {

constexpr std::size_t most_priors = 24;
constexpr std::size_t most_entries = 100;  ///< A longer variable shows only its first few.
constexpr std::size_t few_entries = 10;
constexpr std::size_t most_rows = 150;

std::string priors_text(std::span<const std::string> priors, bool all) {
  if (priors.empty()) return {};
  if (all || priors.size() <= most_priors) return "priors:\n" + io::remarks("  ", priors);
  // The last lines are those of the scales and shapes.
  constexpr std::size_t at_each_end = most_priors / 4;
  return fmt::format("priors:\n{}  ... {} more\n{}", io::remarks("  ", priors.first(at_each_end)),
                     priors.size() - 2 * at_each_end, io::remarks("  ", priors.last(at_each_end)));
}

std::string duration_text(double seconds) {
  return seconds < 1 ? fmt::format("{:.1f} ms", 1000 * seconds) : fmt::format("{:.1f} s", seconds);
}

/// A row's estimates share the decimal places that give its sd three digits.
std::string estimate_text(double value, double sd) {
  if (std::isnan(value)) return "-";
  if (!(sd > 0) || !std::isfinite(sd)) return fmt::format("{:.6g}", value);
  const int places = 2 - static_cast<int>(std::floor(std::log10(sd)));
  if (places <= 7 && std::abs(value) < 1e9) return fmt::format("{:.{}f}", value, std::max(places, 0));
  const double digits = std::floor(std::log10(std::abs(value))) + places;
  return fmt::format("{:.{}e}", value, static_cast<int>(std::clamp(digits, 1.0, 16.0)));
}

/// Short variables in full, the start of each long one, and always the columns that mixed worst.
std::vector<std::size_t> columns_to_show(const std::vector<Column>& columns, const Summary& summary,
                                         bool all) {
  std::map<std::string_view, std::size_t> sizes;
  std::map<std::string_view, std::size_t> seen;
  for (const Column& column : columns) ++sizes[variable_of(column.name)];
  const auto worst = io::worst_columns(summary.columns);
  std::vector<std::size_t> shown;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const std::string_view name = variable_of(columns[k].name);
    const bool early = sizes[name] <= most_entries || seen[name]++ < few_entries;
    if (all || (early && shown.size() < most_rows) || k == worst[0] || k == worst[1]) shown.push_back(k);
  }
  return shown;
}

std::string table_text(const Fit& fit, const Summary& summary, bool all) {
  const std::vector<Column>& columns = fit.draws.columns();
  const std::vector<std::size_t> shown = columns_to_show(columns, summary, all);
  io::Cells rows = {{"", "mean", "sd", "5%", "50%", "95%", "mcse", "ess_bulk", "ess_tail",
                     fit.run.superchains == 0 ? "rhat" : "nested_rhat"}};
  for (const std::size_t k : shown) rows.push_back(io::summary_row(columns[k], summary.columns.at(k)));
  const std::vector<std::string> lines = io::align(rows);
  std::string text;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    text += lines[line];
    const Undefined reason = line == 0 ? Undefined::no : summary.columns[shown[line - 1]].undefined;
    text += reason == Undefined::no ? "\n" : fmt::format("  undefined: {}\n", to_string(reason));
  }
  if (shown.size() == columns.size()) return text;
  return text +
         fmt::format("... {} more rows, none with a smaller ESS or a larger R-hat; --all shows them.\n",
                     columns.size() - shown.size());
}

std::string format_diagnostics(const Fit& fit, const Summary& summary) {
  if (fit.model.name == prior_model_name) return {};
  std::string text = summary.transitions ? counted(*summary.transitions, "transition") : "kept draws only";
  text += fmt::format("; {} divergent", summary.divergences);
  if (summary.cleared_divergences > 0)
    text += fmt::format(", {} more cleared by half steps", summary.cleared_divergences);
  if (fit.run.method == Method::nuts || summary.max_depth_hits > 0)
    text += fmt::format("; {} at maximum depth", summary.max_depth_hits);
  double min_bfmi = ColumnSummary::none;
  for (const double bfmi : summary.bfmi) min_bfmi = std::fmin(min_bfmi, bfmi);
  if (!std::isnan(min_bfmi)) text += fmt::format("; smallest E-BFMI {:.2f}", min_bfmi);
  return "diagnostics: " + text + '\n';
}

}  // namespace

std::string io::run_text(const Fit& fit, const Summary& summary) {
  const RunRecord& run = fit.run;
  std::string method = run.method == Method::automatic ? "unknown" : std::string(to_string(run.method));
  if (run.events != Events::automatic) method += fmt::format(" with {} events", to_string(run.events));
  // The kernel moves only a stand-in, and each kept row is simulated afresh.
  if (fit.model.name == prior_model_name) method = "independent draws from the prior";
  if (!run.exact) {
    method += " (APPROXIMATE)";
  } else if (run.method != Method::automatic) {
    method += " (exact)";
  }
  return fmt::format("method: {}, seed {}\ndraws: {} x {}{}; warm-up took {}, sampling {}\n", method,
                     run.seed, fit.draws.chains(), fit.draws.length(), run.complete ? "" : " (INCOMPLETE)",
                     duration_text(run.seconds.warmup), duration_text(run.seconds.sampling)) +
         format_diagnostics(fit, summary);
}

std::vector<std::string> io::summary_row(const Column& column, const ColumnSummary& figures) {
  const auto estimate = [&](double value) { return estimate_text(value, figures.sd); };
  const auto diagnostic = [](double value, int places) {
    return std::isnan(value) ? "-" : fmt::format("{:.{}f}", value, places);
  };
  return {io::printable(display_name(column)),
          estimate(figures.mean),
          estimate(figures.sd),
          estimate(figures.q5),
          estimate(figures.median),
          estimate(figures.q95),
          estimate(figures.mcse_mean),
          diagnostic(figures.ess_bulk, 0),
          diagnostic(figures.ess_tail, 0),
          diagnostic(figures.rhat, 3)};
}

std::array<std::size_t, 2> io::worst_columns(const std::vector<ColumnSummary>& columns) {
  const std::size_t none = columns.size();
  std::size_t by_ess = none;
  std::size_t by_rhat = none;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (columns[k].undefined != Undefined::no) continue;
    if (by_ess == none || analysis::smallest_ess(columns[k]) < analysis::smallest_ess(columns[by_ess]))
      by_ess = k;
    if (by_rhat == none || columns[k].rhat > columns[by_rhat].rhat) by_rhat = k;
  }
  return {by_ess, by_rhat};
}

std::string to_text(const Fit& fit, const Summary& summary, const TextOptions& options) {
  std::string closing = io::remarks("Note: ", fit.model.notes) + io::remarks("Note: ", fit.run.notes) +
                        io::remarks("Note: ", summary.notes);
  if (options.warnings) closing += io::remarks("Warning: ", summary.warnings);
  return io::remarks("", fit.model.outline) + priors_text(fit.model.priors, options.all) +
         io::run_text(fit, summary) + '\n' + table_text(fit, summary, options.all) +
         (closing.empty() ? "" : '\n' + closing);
}

}  // namespace halfturn
